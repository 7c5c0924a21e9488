#pragma once

#include <cstddef>
#include <cstdint>

// The parts of CPython's binary interface that 3.7 to 3.14 share, in their builds with a global
// lock. They are declared here so that one library serves every version, with no Python headers.
namespace assay::cpython {

// NOLINTBEGIN(modernize-avoid-c-arrays): these are the layouts of C structs.
struct Type;

struct Object {
  std::intptr_t references;
  Type* type;
};

using GetAttribute = Object* (*)(Object* owner, Object* name);
using FastCall = Object* (*)(Object* self, Object* const* arguments, std::intptr_t count);
using KeywordCall = Object* (*)(Object* self, Object* const* arguments, std::intptr_t count,
                                Object* keywords);
using Getter = Object* (*)(Object* owner, void* closure);
using Evaluate = Object* (*)(void* thread, void* frame, std::intptr_t throws);

struct Type {
  Object head;
  void* before_get_attribute[16];
  GetAttribute get_attribute;
};

inline constexpr int kKeywords = 0x2;
inline constexpr int kFastCall = 0x80;

struct Method {
  const char* name;
  void* call;
  int flags;
  const char* doc;
};

struct BuiltinFunction {
  Object head;
  Method* method;
};

struct Property {
  const char* name;
  Getter get;
};

struct PropertyDescriptor {
  Object head;
  Object* names[3];
  Property* property;
};

struct ModuleDefinition {
  Object head;
  void* base[3];
  const char* name;
  const char* doc;
  std::intptr_t size;
  Method* methods;
  void* hooks[4];
};

// Up to 3.11.
struct Frame {
  void* before_code[4];
  Object* code;
};

// Up to 3.10.
struct Thread {
  void* before_interpreter[2];
  void** interpreter;
  void* frame;
  int before_tracing[3];
  int tracing;
};
// NOLINTEND(modernize-avoid-c-arrays)

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#pragma GCC visibility push(default)
extern "C" {
extern Type PyFunction_Type, PyModule_Type, PyType_Type, PyUnicode_Type;
extern Object* PyExc_RecursionError;

void Py_DecRef(Object*);
void Py_IncRef(Object*);
Object* PyBool_FromLong(long);
void PyErr_Clear();
int PyErr_ExceptionMatches(Object*);
Object* PyErr_Occurred();
Object* PyEval_GetGlobals();
int PyList_Append(Object*, Object*);
long PyLong_AsLong(Object*);
Object* PyModule_Create2(ModuleDefinition*, int);
Object* PyObject_CallFunctionObjArgs(Object*, ...);
std::intptr_t PyObject_Hash(Object*);
Thread* PyThreadState_Get();
int PyType_IsSubtype(Type*, Type*);
Object* PyUnicode_InternFromString(const char*);
Object* _PyEval_EvalFrameDefault(void*, void*, std::intptr_t);

// These are missing from some versions.
[[gnu::weak]] void* PyInterpreterState_Get();
[[gnu::weak]] void PyThreadState_EnterTracing(Thread*);
[[gnu::weak]] void PyThreadState_LeaveTracing(Thread*);
[[gnu::weak]] int _PyCode_GetExtra(Object*, std::intptr_t, void**);
[[gnu::weak]] int _PyCode_SetExtra(Object*, std::intptr_t, void*);
[[gnu::weak]] std::intptr_t _PyEval_RequestCodeExtraIndex(void (*)(void*));
[[gnu::weak]] Evaluate _PyInterpreterState_GetEvalFrameFunc(void*);
[[gnu::weak]] void _PyInterpreterState_SetEvalFrameFunc(void*, Evaluate);
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

}  // namespace assay::cpython
