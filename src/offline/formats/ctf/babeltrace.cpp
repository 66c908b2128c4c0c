#include "formats/ctf/babeltrace.hpp"

#include <dlfcn.h>

#include <filesystem>

#include <map>
#include <memory>
#include <mutex>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace skein::ctf {
namespace {

void* library = nullptr;

template <class Object, class Base>
auto owned(Object* object, void (*put)(const Base*)) {
  return std::unique_ptr<Object, void (*)(const Base*)>(object, put);
}

[[noreturn]] void fail() {
  const bt_error* error = bt_current_thread_take_error();
  std::string cause = "babeltrace gives no reason";
  if (error != nullptr && bt_error_get_cause_count(error) > 0)
    cause = bt_error_cause_get_message(bt_error_borrow_cause_by_index(error, 0));
  if (error != nullptr) bt_error_release(error);
  throw Malformed(printable(cause.substr(0, std::min(cause.find(": "), cause.find(" `")))));
}

// The tarball has a copy that goes with its libbabeltrace2.
const bt_plugin* bundled_plugin() {
  Dl_info file{};
  if (dladdr(reinterpret_cast<void*>(bt_plugin_find), &file) == 0) return nullptr;
  const auto path =
      std::filesystem::path(file.dli_fname).replace_filename("babeltrace-plugin-ctf.so");
  if (std::error_code unknown; !std::filesystem::exists(path, unknown)) return nullptr;
  const bt_plugin_set* plugins = nullptr;
  bt_plugin_find_all_from_file(path.c_str(), BT_FALSE, &plugins);
  static const bt_plugin_set* const kept = plugins;
  return kept == nullptr ? nullptr : bt_plugin_set_borrow_plugin_by_index_const(kept, 0);
}

// Never from a folder that a variable or the user's home names.
const bt_component_class_source* source_class() {
  static const bt_plugin* const plugin = [] {
    const bt_plugin* found = bundled_plugin();
    if (found == nullptr)
      bt_plugin_find("ctf", BT_FALSE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &found);
    return found;
  }();
  if (plugin == nullptr)
    throw Error("babeltrace's plugin for CTF is missing", "install babeltrace2");
  return bt_plugin_borrow_source_component_class_by_name_const(plugin, "fs");
}

// Empty if the folder is a trace by itself.
std::string group_of(const std::string& folder) {
  const auto parameters = owned(bt_value_map_create(), bt_value_put_ref);
  bt_value_map_insert_string_entry(parameters.get(), "type", "directory");
  bt_value_map_insert_string_entry(parameters.get(), "input", folder.c_str());
  const auto query = owned(
      bt_query_executor_create(bt_component_class_source_as_component_class_const(source_class()),
                               "babeltrace.support-info", parameters.get()),
      bt_query_executor_put_ref);
  const bt_value* answer = nullptr;
  if (bt_query_executor_query(query.get(), &answer) != BT_QUERY_EXECUTOR_QUERY_STATUS_OK) {
    bt_current_thread_clear_error();
    return "";
  }
  const auto keeper = owned(answer, bt_value_put_ref);
  const bt_value* group = has_type(answer, BT_VALUE_TYPE_MAP)
                              ? bt_value_map_borrow_entry_value_const(answer, "group")
                              : nullptr;
  return has_type(group, BT_VALUE_TYPE_STRING) ? bt_value_string_get(group) : "";
}

struct Consumer {
  const std::function<void(const bt_message*)>& visit;
  std::exception_ptr failure;  // it must not pass through the library
};

bt_graph_simple_sink_component_consume_func_status consume(bt_message_iterator* iterator,
                                                           void* data) {
  Consumer& consumer = *static_cast<Consumer*>(data);
  bt_message_array_const messages = nullptr;
  uint64_t count = 0;
  const bt_message_iterator_next_status status =
      bt_message_iterator_next(iterator, &messages, &count);
  if (status == BT_MESSAGE_ITERATOR_NEXT_STATUS_END)
    return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
  if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_OK)
    return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_ERROR;
  for (uint64_t i = 0; i < count; ++i) {
    try {
      if (!consumer.failure) consumer.visit(messages[i]);
    } catch (...) {
      consumer.failure = std::current_exception();
    }
    bt_message_put_ref(messages[i]);
  }
  return consumer.failure ? BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END
                          : BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_OK;
}

}  // namespace

void load_babeltrace() {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (library != nullptr) return;
  library = dlopen("libbabeltrace2.so.0", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    throw Error(std::string("reading CTF needs libbabeltrace2: ") + dlerror(),
                "install babeltrace2; the tarball's own copy needs glibc 2.34");
  }
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define SKEIN_BABELTRACE(name) name = reinterpret_cast<decltype(name)>(dlsym(library, #name));
#include "formats/ctf/functions.def"
#undef SKEIN_BABELTRACE
}

bool has_type(const bt_value* value, bt_value_type type) {
  return value != nullptr && bt_value_get_type(value) == type;
}

bool reads_version_2() {
  load_babeltrace();
  return bt_get_maximal_mip_version() >= 1;
}

bool has_type(const bt_field* field, bt_field_class_type type) {
  return field != nullptr && bt_field_class_type_is(bt_field_get_class_type(field), type) != 0;
}

std::vector<std::vector<std::string>> group_traces(const std::vector<std::string>& folders) {
  std::vector<std::vector<std::string>> groups;
  std::map<std::string, size_t> places;
  for (const std::string& folder : folders) {
    const std::string group = folders.size() > 1 ? group_of(folder) : "";
    const size_t place =
        places.try_emplace(group.empty() ? folder : group, groups.size()).first->second;
    if (place == groups.size()) groups.emplace_back();
    groups[place].push_back(folder);
  }
  return groups;
}

void for_each_message(const std::vector<std::string>& folders,
                      const std::function<bool(std::string_view)>& wants,
                      const std::function<void(const bt_message*)>& visit) {
  // A graph that failed leaves an error behind as it is destroyed, and the next call would abort on
  // it.
  const std::unique_ptr<const void, void (*)(const void*)> tidy(
      &folders, [](const void*) { bt_current_thread_clear_error(); });
  const auto parameters = owned(bt_value_map_create(), bt_value_put_ref);
  bt_value* inputs = nullptr;
  bt_value_map_insert_empty_array_entry(parameters.get(), "inputs", &inputs);
  for (const std::string& folder : folders)
    bt_value_array_append_string_element(inputs, folder.c_str());

  Consumer consumer = {visit};
  const auto graph = owned(bt_graph_create(reads_version_2() ? 1 : 0), bt_graph_put_ref);
  const bt_component_source* source = nullptr;
  if (bt_graph_add_source_component(graph.get(), source_class(), "source", parameters.get(),
                                    BT_LOGGING_LEVEL_NONE,
                                    &source) != BT_GRAPH_ADD_COMPONENT_STATUS_OK)
    fail();

  // A sink for each stream: a muxer would only sort what is sorted later anyway.
  bool has_sink = false;
  for (uint64_t i = 0; i < bt_component_source_get_output_port_count(source); ++i) {
    const bt_port_output* port = bt_component_source_borrow_output_port_by_index_const(source, i);
    if (!wants(bt_port_get_name(bt_port_output_as_port_const(port)))) continue;
    const bt_component_sink* sink = nullptr;
    if (bt_graph_add_simple_sink_component(graph.get(), std::to_string(i).c_str(), nullptr, consume,
                                           nullptr, &consumer,
                                           &sink) != BT_GRAPH_ADD_COMPONENT_STATUS_OK ||
        bt_graph_connect_ports(graph.get(), port,
                               bt_component_sink_borrow_input_port_by_index_const(sink, 0),
                               nullptr) != BT_GRAPH_CONNECT_PORTS_STATUS_OK)
      fail();
    has_sink = true;
  }
  if (has_sink && bt_graph_run(graph.get()) != BT_GRAPH_RUN_STATUS_OK) fail();
  if (consumer.failure) std::rethrow_exception(consumer.failure);
}

std::optional<Nanos> time_of(const bt_clock_snapshot* snapshot) {
  Nanos time = 0;
  if (bt_clock_snapshot_get_ns_from_origin(snapshot, &time) ==
      BT_CLOCK_SNAPSHOT_GET_NS_FROM_ORIGIN_STATUS_OK)
    return time;
  bt_current_thread_clear_error();
  return std::nullopt;
}

const bt_field* member_of(const bt_field* structure, const char* name) {
  return has_type(structure, BT_FIELD_CLASS_TYPE_STRUCTURE)
             ? bt_field_structure_borrow_member_field_by_name_const(structure, name)
             : nullptr;
}

std::optional<uint64_t> bits_of(const bt_field* integer) {
  if (has_type(integer, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
    return bt_field_integer_unsigned_get_value(integer);
  if (has_type(integer, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
    return bt_field_integer_signed_get_value(integer);
  return std::nullopt;
}

std::optional<std::string_view> text_of(const bt_field* string) {
  if (!has_type(string, BT_FIELD_CLASS_TYPE_STRING)) return std::nullopt;
  return std::string_view(bt_field_string_get_value(string), bt_field_string_get_length(string));
}

std::optional<std::string_view> bytes_in(const bt_field* blob) {
  constexpr uint64_t blob_type = uint64_t{1} << 29;  // BT_FIELD_CLASS_TYPE_BLOB of 2.1
  static const auto data = reinterpret_cast<const char* (*)(const bt_field*)>(
      dlsym(library, "bt_field_blob_get_data_const"));
  static const auto length =
      reinterpret_cast<uint64_t (*)(const bt_field*)>(dlsym(library, "bt_field_blob_get_length"));
  if (data == nullptr || blob == nullptr || (bt_field_get_class_type(blob) & blob_type) == 0)
    return std::nullopt;
  return std::string_view(data(blob), length(blob));
}

uint64_t length_of(const bt_field* array) {
  return has_type(array, BT_FIELD_CLASS_TYPE_ARRAY) ? bt_field_array_get_length(array) : 0;
}

}  // namespace skein::ctf
