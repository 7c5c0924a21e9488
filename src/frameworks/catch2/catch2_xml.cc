#include "frameworks/catch2/catch2_xml.h"

#include <expat.h>

#include "base/text.h"
#include "model/limits.h"

namespace assay {

std::string Catch2Xml::Element::operator[](std::string_view attribute) const {
  const auto found = attributes.find(attribute);
  return found == attributes.end() ? "" : found->second;
}

Catch2Xml::Catch2Xml(Handler on_start, Handler on_end)
    : parser_(XML_ParserCreate(nullptr)),
      on_start_(std::move(on_start)),
      on_end_(std::move(on_end)) {
  XML_SetUserData(parser_, this);
  XML_SetElementHandler(
      parser_,
      [](void* self, const char* name, const char** attributes) {
        static_cast<Catch2Xml*>(self)->Start(name, attributes);
      },
      [](void* self, const char* /*name*/) { static_cast<Catch2Xml*>(self)->End(); });
  XML_SetCharacterDataHandler(parser_, [](void* self, const char* text, int size) {
    AppendClipped(static_cast<Catch2Xml*>(self)->open_.back().text,
                  {text, static_cast<std::size_t>(size)}, kMaxTestIdBytes);
  });
}

Catch2Xml::~Catch2Xml() { XML_ParserFree(parser_); }

void Catch2Xml::Hear(std::string_view line) {
  if (!status_) return;
  const std::string text = ValidUtf8(line) + "\n";
  if (XML_Parse(parser_, text.data(), static_cast<int>(text.size()), 0) == XML_STATUS_OK) return;
  status_ = Invalid("line {}: {}", XML_GetCurrentLineNumber(parser_),
                    XML_ErrorString(XML_GetErrorCode(parser_)));
}

void Catch2Xml::Start(const char* name, const char** attributes) {
  Element& element = open_.emplace_back(Element{.name = name});
  for (; *attributes != nullptr; attributes += 2) element.attributes[attributes[0]] = attributes[1];
  on_start_(element);
}

void Catch2Xml::End() {
  on_end_(open_.back());
  open_.pop_back();
  complete_ = open_.empty();
}

}  // namespace assay
