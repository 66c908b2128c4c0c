// HTTP/2 without TLS, as gRPC speaks it, by nghttp2.
#include <nghttp2/nghttp2.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <utility>

#include "collector/receiver/exchange.hpp"

namespace skein::receiver {
namespace {

std::string_view as_chars(const uint8_t* bytes, size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

// nghttp2 copies what these point to.
std::vector<nghttp2_nv> fields_in(Headers& headers) {
  std::vector<nghttp2_nv> fields;
  for (auto& [name, value] : headers) {
    fields.push_back({reinterpret_cast<uint8_t*>(name.data()),
                      reinterpret_cast<uint8_t*>(value.data()), name.size(), value.size(),
                      NGHTTP2_NV_FLAG_NONE});
  }
  return fields;
}

class Http2Connection {
 public:
  Http2Connection(int socket, const Handler& handle) : socket_(socket), handle_(handle) {
    constexpr uint32_t most_streams = 32;
    constexpr int32_t window = 4 << 20;
    nghttp2_session_callbacks* callbacks = nullptr;
    if (nghttp2_session_callbacks_new(&callbacks) != 0) throw std::bad_alloc();
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_close);
    nghttp2_session* session = nullptr;
    const int failure = nghttp2_session_server_new(&session, callbacks, this);
    nghttp2_session_callbacks_del(callbacks);
    if (failure != 0) throw std::bad_alloc();
    session_.reset(session);
    const std::array<nghttp2_settings_entry, 2> settings = {
        {{NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, most_streams},
         {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, window}}};
    nghttp2_submit_settings(session, NGHTTP2_FLAG_NONE, settings.data(), settings.size());
    nghttp2_session_set_local_window_size(session, NGHTTP2_FLAG_NONE, 0, window);
  }

  bool serve() {
    std::string buffer(size_t{64} << 10, '\0');
    while (flush() && nghttp2_session_want_read(session_.get()) != 0) {
      const std::string_view bytes = receive_some(socket_, buffer);
      if (bytes.empty()) break;
      if (nghttp2_session_mem_recv(session_.get(), reinterpret_cast<const uint8_t*>(bytes.data()),
                                   bytes.size()) < 0)
        return false;
      for (const int32_t id : std::exchange(complete_, {})) answer(id);
    }
    return true;
  }

 private:
  struct Stream {
    Call call;
    size_t head_size = 0;
    Reply reply;
    size_t sent = 0;
  };

  static Http2Connection& self(void* user) { return *static_cast<Http2Connection*>(user); }

  static int on_header(nghttp2_session* /*session*/, const nghttp2_frame* frame,
                       const uint8_t* name, size_t name_size, const uint8_t* value,
                       size_t value_size, uint8_t /*flags*/, void* user) {
    constexpr size_t overhead = 32;  // as HPACK counts
    Stream& stream = self(user).streams_[frame->hd.stream_id];
    stream.head_size += name_size + value_size + overhead;
    if (stream.head_size > largest_head) return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    const std::string_view key = as_chars(name, name_size);
    const std::string_view text = as_chars(value, value_size);
    if (key == ":method") stream.call.method = text;
    if (key == ":path") stream.call.path = text;
    if (key == ":authority") stream.call.headers.emplace_back("host", text);
    if (!key.starts_with(':')) stream.call.headers.emplace_back(key, text);
    return 0;
  }

  static int on_data(nghttp2_session* /*session*/, uint8_t /*flags*/, int32_t id,
                     const uint8_t* bytes, size_t size, void* user) {
    self(user).streams_[id].call.body.append(as_chars(bytes, size));
    return 0;
  }

  static int on_frame(nghttp2_session* /*session*/, const nghttp2_frame* frame, void* user) {
    const bool is_of_call = frame->hd.type == NGHTTP2_DATA || frame->hd.type == NGHTTP2_HEADERS;
    if (is_of_call && (frame->hd.flags & NGHTTP2_FLAG_END_STREAM) != 0)
      self(user).complete_.push_back(frame->hd.stream_id);
    return 0;
  }

  static int on_close(nghttp2_session* /*session*/, int32_t id, uint32_t /*error*/, void* user) {
    self(user).streams_.erase(id);
    return 0;
  }

  static ssize_t give_body(nghttp2_session* session, int32_t id, uint8_t* into, size_t room,
                           uint32_t* flags, nghttp2_data_source* source, void* /*user*/) {
    Stream& stream = *static_cast<Stream*>(source->ptr);
    const size_t size = std::min(room, stream.reply.body.size() - stream.sent);
    std::copy_n(stream.reply.body.data() + stream.sent, size, into);
    stream.sent += size;
    if (stream.sent < stream.reply.body.size()) return static_cast<ssize_t>(size);
    *flags |= NGHTTP2_DATA_FLAG_EOF;
    if (const std::vector<nghttp2_nv> fields = fields_in(stream.reply.trailers); !fields.empty()) {
      *flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM;
      nghttp2_submit_trailer(session, id, fields.data(), fields.size());
    }
    return static_cast<ssize_t>(size);
  }

  void answer(int32_t id) {
    const auto found = streams_.find(id);
    if (found == streams_.end()) return;
    Stream& stream = found->second;
    stream.reply = handle_(stream.call);
    Headers& headers = stream.reply.headers;
    headers.emplace(headers.begin(), ":status", std::to_string(stream.reply.status));
    const std::vector<nghttp2_nv> fields = fields_in(headers);
    const nghttp2_data_provider body = {{.ptr = &stream}, give_body};
    nghttp2_submit_response(session_.get(), id, fields.data(), fields.size(), &body);
    flush();
  }

  bool flush() {
    std::string out;
    const uint8_t* bytes = nullptr;
    ssize_t size = 0;
    while ((size = nghttp2_session_mem_send(session_.get(), &bytes)) > 0)
      out += as_chars(bytes, size);
    return send_all(socket_, out) && size == 0;
  }

  int socket_;
  const Handler& handle_;
  std::map<int32_t, Stream> streams_;
  std::vector<int32_t> complete_;  // calls that wait for their replies
  std::unique_ptr<nghttp2_session, void (*)(nghttp2_session*)> session_{nullptr,
                                                                        nghttp2_session_del};
};

}  // namespace

bool serve_http2(int socket, const Handler& handle) {
  return Http2Connection(socket, handle).serve();
}

}  // namespace skein::receiver
