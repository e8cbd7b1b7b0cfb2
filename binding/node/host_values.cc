#include "host_values.h"

#include <bit>

namespace codemode {
namespace {

constexpr napi_type_tag kCatalogTag{0x636f64656d6f6465, 0x636174616c6f6721};

uint32_t WordAt(const Napi::CallbackInfo &info, size_t index) {
  return info[index].As<Napi::Number>().Uint32Value();
}

// A napi_value is a V8 handle, which Node converts in this same way.
v8::Local<v8::String> StringOf(Napi::Value value) {
  if (!value.IsString()) throw Napi::TypeError::New(value.Env(), "Expected a string");
  return std::bit_cast<v8::Local<v8::String>>(static_cast<napi_value>(value));
}

}  // namespace

HostMatcher::HostMatcher(Napi::Function match)
    : match_(match),
      engine_{
          .match = [](void *self, cm_text pattern,
                      cm_text subject) { return static_cast<HostMatcher *>(self)->Match(pattern, subject); },
          .should_stop = nullptr,
          .context = this,
      } {}

cm_match HostMatcher::Match(cm_text pattern, cm_text subject) const {
  const Napi::Env env = match_.Env();
  try {
    const Napi::HandleScope handles(env);
    const Napi::Value text =
        subject.data == nullptr ? env.Undefined() : Napi::String::New(env, DecodeWtf8(subject));
    const uint32_t verdict =
        match_.Call({Napi::String::New(env, DecodeWtf8(pattern)), text}).As<Napi::Number>();
    return verdict < CM_MATCH_STOPPED ? static_cast<cm_match>(verdict) : CM_MATCH_STOPPED;
  } catch (const std::exception &) {
    return CM_MATCH_STOPPED;  // An exception must not unwind through C.
  }
}

HostText::HostText(Napi::Value string) : copy_(SIZE_MAX, 0, 0, 0, StringOf(string)->Length()) {
  copy_.Write([&](char *out, size_t room) {
    return compat::WriteUtf8(v8::Isolate::GetCurrent(), StringOf(string), out, room);
  });
}

SharedCatalog CompileCatalog(cm_text description, const cm_engine *engine, std::string &problem) {
  cm_buffer reason;
  cm_buffer_init(&reason, &cm_system_allocator);
  cm_catalog *catalog = nullptr;
  const cm_status status = cm_catalog_new(&cm_system_allocator, description, engine, &catalog, &reason);
  problem = status == CM_NOMEM ? "Out of memory while compiling the tools' schemas"
                               : std::string(cm_buffer_text(&reason).data, reason.length);
  cm_buffer_clear(&reason);
  return status == CM_OK ? SharedCatalog(catalog, cm_catalog_free) : nullptr;
}

Napi::Value WrapCatalog(Napi::Env env, SharedCatalog catalog) {
  auto wrapped = Napi::External<SharedCatalog>::New(env, new SharedCatalog(std::move(catalog)),
                                                    [](Napi::Env, SharedCatalog *held) { delete held; });
  wrapped.TypeTag(&kCatalogTag);
  return wrapped;
}

SharedCatalog UnwrapCatalog(Napi::Value value) {
  if (!value.IsExternal() || !value.As<Napi::External<SharedCatalog>>().CheckTypeTag(&kCatalogTag)) {
    throw Napi::TypeError::New(value.Env(), "Expected a catalog that the addon compiled");
  }
  return *value.As<Napi::External<SharedCatalog>>().Data();
}

cm_settings SettingsOf(Napi::Value value) {
  const auto values = value.As<Napi::Float64Array>();
  if (values.TypedArrayType() != napi_float64_array || values.ElementLength() != CM_SETTING_COUNT) {
    throw Napi::TypeError::New(value.Env(), "Expected a run's settings");
  }
  return cm_settings_read(values.Data());
}

std::shared_ptr<Pool> NewPool(Napi::Value scripts, Napi::Value memory_bytes) {
  const auto sources = scripts.As<Napi::Object>();
  auto compiled = std::make_unique<Scripts>(sources.Get("preparer").As<Napi::String>().Utf8Value(),
                                            sources.Get("runtime").As<Napi::String>().Utf8Value());
  if (const Napi::Value cache = sources.Get("preparerCache"); cache.IsTypedArray()) {
    const auto bytes = cache.As<Napi::Uint8Array>();
    compiled->preparer.Offer({reinterpret_cast<const char *>(bytes.Data()), bytes.ByteLength()});
  }
  const auto modules = sources.Get("modules").As<Napi::Object>();
  const Napi::Array names = modules.GetPropertyNames();
  for (uint32_t at = 0; at < names.Length(); at++) {
    const std::string name = names.Get(at).As<Napi::String>();
    compiled->modules.try_emplace(name, "codemode:" + name, modules.Get(name).As<Napi::String>().Utf8Value(),
                                  false);
  }
  auto *platform = node::GetMultiIsolatePlatform(
      node::GetCurrentEnvironment(v8::Isolate::GetCurrent()->GetCurrentContext()));
  if (platform == nullptr)
    throw Napi::Error::New(scripts.Env(), "This Node has no platform for further isolates");
  return std::make_shared<Pool>(platform, std::move(compiled), memory_bytes.As<Napi::Number>().Int64Value());
}

void WithFrame(const Napi::CallbackInfo &info, size_t first, size_t cap,
               const std::function<void(const cm_frame &)> &feed) {
  const auto text = StringOf(info[first + 3]);
  const size_t units = text->Length();
  InboundFrame inbound(cap, WordAt(info, first), WordAt(info, first + 1), WordAt(info, first + 2), units);
  inbound.Write(
      [&](char *out, size_t room) { return compat::WriteUtf8(v8::Isolate::GetCurrent(), text, out, room); });
  feed(inbound.frame());
}

bool CallWithFrame(napi_env env, napi_value callback, const cm_frame &frame) {
  // The C interface, because this also runs while a Worker is terminated, when no error can be thrown.
  napi_handle_scope handles = nullptr;
  if (napi_open_handle_scope(env, &handles) != napi_ok) return false;
  std::array<napi_value, 5> arguments{};
  size_t count = 0;
  for (const uint32_t word : {frame.run, frame.type, frame.id, frame.detail})
    napi_create_uint32(env, word, &arguments[count++]);
  const bool called =
      napi_create_string_utf8(env, frame.text.data, frame.text.length, &arguments[count]) == napi_ok &&
      napi_call_function(env, callback, callback, arguments.size(), arguments.data(), nullptr) == napi_ok;
  napi_close_handle_scope(env, handles);
  return called;
}

}  // namespace codemode
