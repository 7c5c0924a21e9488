import { useMutation, useQueryClient } from "@tanstack/react-query";
import {
  useId,
  useLayoutEffect,
  useRef,
  useState,
  type InputHTMLAttributes,
  type ReactNode,
} from "react";
import { Icon } from "./Icon";
import { Notice, sentence } from "./states";

interface DialogProps {
  title: string;
  onClose: () => void;
  children?: ReactNode;
}

export function Dialog({
  title,
  onClose,
  side = false,
  children,
}: DialogProps & { side?: boolean }) {
  const ref = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("input, select")?.focus();
    // Closing it before it is removed gives the focus back to what opened it.
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      className={side ? "side" : undefined}
      aria-labelledby={id}
      onCancel={(event) => {
        event.preventDefault();
        onClose();
      }}
      onMouseDown={(event) => {
        if (side && event.target === ref.current) onClose();
      }}
    >
      <div className="dialog-head">
        <h2 id={id}>{title}</h2>
        <button className="quiet" aria-label="Close" onClick={onClose}>
          <Icon name="close" />
        </button>
      </div>
      <div className="dialog-body">{children}</div>
    </dialog>
  );
}

export function DialogButton({
  label,
  ...dialog
}: Omit<DialogProps, "onClose"> & { label: ReactNode }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button onClick={() => setOpen(true)}>{label}</button>
      {open && <Dialog {...dialog} onClose={() => setOpen(false)} />}
    </>
  );
}

/** The trimmed text of a form's field, or undefined if it is empty. */
export type Fields = (name: string) => string | undefined;

export function fieldsOf(form: HTMLFormElement): Fields {
  const data = new FormData(form);
  return (name) => (data.get(name) as string | null)?.trim() || undefined;
}

interface FormProps {
  title: string;
  verb: string;
  submit: (fields: Fields) => Promise<unknown>;
  children?: ReactNode;
}

/** Asks before a change, makes it, and has every page read its data again. */
export function FormDialog({ title, verb, submit, onClose, children }: FormProps & DialogProps) {
  const cache = useQueryClient();
  const change = useMutation({
    mutationFn: submit,
    onSuccess: () => void cache.invalidateQueries(),
  });
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          change.mutate(fieldsOf(event.currentTarget), { onSuccess: onClose });
        }}
      >
        {children}
        {change.error && (
          <Notice tone="bad" role="alert">
            {sentence(change.error)}
          </Notice>
        )}
        <div className="actions end">
          <button type="button" onClick={onClose}>
            Back
          </button>
          <button className="primary" disabled={change.isPending}>
            {verb}
          </button>
        </div>
      </form>
    </Dialog>
  );
}

export function FormButton({
  label,
  primary = false,
  ...form
}: FormProps & { label: ReactNode; primary?: boolean }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button className={primary ? "primary" : undefined} onClick={() => setOpen(true)}>
        {label}
      </button>
      {open && <FormDialog {...form} onClose={() => setOpen(false)} />}
    </>
  );
}

export function Field({
  label,
  hint,
  options,
  ...input
}: {
  label: string;
  hint?: string;
  options?: readonly string[];
} & InputHTMLAttributes<HTMLInputElement>) {
  const id = useId();
  const described = { id, "aria-describedby": hint && `${id}-hint` };
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {options ? (
        <select name={input.name} defaultValue={input.defaultValue} {...described}>
          {options.map((option) => (
            <option key={option}>{option}</option>
          ))}
        </select>
      ) : (
        <input autoComplete="off" spellCheck={false} maxLength={500} {...input} {...described} />
      )}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function ReasonField() {
  return <Field label="Reason" name="reason" hint="Optional. It goes in the audit log." />;
}
