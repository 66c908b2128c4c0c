#include "python/native/sites.hpp"

#include <array>

#include "python/native/arguments.hpp"

namespace skein::python {
namespace {

constexpr size_t site_bits = 12;
constexpr size_t site_probes = 8;

// Each holds on to its code, so that no other can come to have that address.
std::array<Site, (size_t{1} << site_bits) + site_probes> sites;
size_t evictions = 0;

Site* first_place_for(const PyObject* code, long instruction) {
  const uint64_t key =
      reinterpret_cast<uintptr_t>(code) + static_cast<uint64_t>(instruction) * 4099;
  return &sites[key * 0x9e3779b97f4a7c15 >> (64 - site_bits)];
}

// The site, or else an empty place for it, or else null.
Site* find_site(const PyObject* code, long instruction) {
  Site* const first = first_place_for(code, instruction);
  for (Site* site = first; site < first + site_probes; ++site) {
    if ((site->code == code && site->instruction == instruction) || site->code == nullptr)
      return site;
  }
  return nullptr;
}

// Empty if there is no such str.
Owned attribute_bytes(PyObject* code, const char* name) {
  const Owned value(PyObject_GetAttrString(code, name));
  if (!value) PyErr_Clear();
  return Owned(
      PyBytes_FromString(value && is_text(value.get()) ? Text(value.get()).get().data : ""));
}

int first_line_of(PyObject* code) {
  const Owned line(PyObject_GetAttrString(code, "co_firstlineno"));
  const long number = line ? PyLong_AsLong(line.get()) : 0;
  PyErr_Clear();
  return static_cast<int>(number);
}

[[gnu::cold]] Site* make_site(PyObject* code, long instruction, int line, PyObject* name) {
  // Python 3.10 has no qualified names.
  const Owned function = attribute_bytes(
      code, PyObject_HasAttrString(code, "co_qualname") != 0 ? "co_qualname" : "co_name");
  const Owned file = attribute_bytes(code, "co_filename");
  const Owned title(PyBytes_FromString(Text(name).get().data));
  if (!function || !file || !title) return nullptr;
  Owned texts(PyTuple_Pack(3, title.get(), function.get(), file.get()));
  if (!texts) return nullptr;

  // Letting go of an old site may run Python code, which may take its place again.
  Site* site = find_site(code, instruction);
  while (site == nullptr) {
    Site& old = first_place_for(code, instruction)[evictions++ % site_probes];
    const Site dropped = std::exchange(old, {});
    for (PyObject* held : {dropped.code, dropped.name, dropped.texts}) Py_DecRef(held);
    site = find_site(code, instruction);
  }
  if (site->code != nullptr) return site;
  // A name with a NUL in it would be cut short here, so no event may take the site's.
  const bool is_whole = Text(name).get().size == static_cast<size_t>(PyBytes_Size(title.get()));
  PyObject* const own_name =
      is_whole ? Py_NewRef(name) : PyUnicode_FromString(PyBytes_AsString(title.get()));
  if (own_name == nullptr) return nullptr;
  *site = {{PyBytes_AsString(title.get()), "", PyBytes_AsString(function.get()),
            PyBytes_AsString(file.get()), static_cast<uint32_t>(line > 0 ? line : 0)},
           Py_NewRef(code),
           instruction,
           own_name,
           texts.release(),
           Suspension::not_known_yet};
  return site;
}

}  // namespace

Site* site_in(PyFrameObject* frame, PyObject* name) {
  if (frame == nullptr) return site_of_function(Py_None, name);
  // The line would take a search from the start of the function.
  static PyObject* key = nullptr;
  if (key == nullptr) key = PyUnicode_InternFromString("f_lasti");
  const Owned offset(key != nullptr ? PyObject_GetAttr(reinterpret_cast<PyObject*>(frame), key)
                                    : nullptr);
  if (!offset) return nullptr;
  const long instruction = PyLong_AsLong(offset.get());
  const Owned code(reinterpret_cast<PyObject*>(PyFrame_GetCode(frame)));
  Site* const site = find_site(code.get(), instruction);
  if (site != nullptr && site->code != nullptr) return site;
  return make_site(code.get(), instruction, PyFrame_GetLineNumber(frame), name);
}

Site* site_of_function(PyObject* code, PyObject* name) {
  Site* const site = find_site(code, -1);
  if (site != nullptr && site->code != nullptr) return site;
  return make_site(code, -1, first_line_of(code), name);
}

}  // namespace skein::python
