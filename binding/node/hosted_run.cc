#include "hosted_run.h"

#include "host_values.h"

namespace codemode {
namespace {

constexpr napi_type_tag kRunTag{0x636f64656d6f6465, 0x686f7374656472};

// A number, an enum or a boolean, as a C function takes it.
template <typename Type>
class Argument {
 public:
  explicit Argument(Napi::Value value) : value_(value) {}
  Type get() const {
    if constexpr (std::is_same_v<Type, bool>) return value_.As<Napi::Boolean>();
    return static_cast<Type>(value_.As<Napi::Number>().Uint32Value());
  }

 private:
  Napi::Value value_;
};

template <>
class Argument<cm_text> : HostText {
 public:
  using HostText::HostText;
  cm_text get() const { return text(); }
};

template <typename Result, typename... Types, size_t... At>
Napi::Value Apply(Result (*function)(cm_run *, Types...), cm_run *run, const Napi::CallbackInfo &info,
                  std::index_sequence<At...> /*places*/) {
  const auto call = [&] { return run ? function(run, Argument<Types>(info[At]).get()...) : Result(); };
  if constexpr (std::is_void_v<Result>) {
    call();
    return info.Env().Undefined();
  } else if constexpr (std::is_same_v<Result, cm_text>) {
    const cm_text text = call();
    return Napi::String::New(info.Env(), text.length > 0 ? text.data : "", text.length);
  } else {
    return Napi::Number::New(info.Env(), call());
  }
}

template <typename Result, typename... Types>
Napi::Value Apply(Result (*function)(cm_run *, Types...), cm_run *run, const Napi::CallbackInfo &info) {
  return Apply(function, run, info, std::index_sequence_for<Types...>());
}

}  // namespace

template <auto Function>
Napi::Value HostedRun::Call(const Napi::CallbackInfo &info) {
  const Napi::Value result = Apply(Function, run_.get(), info);
  return outbox_.IsEmpty() || listener_.IsEmpty() ? result : outbox_.Drain(listener_.Value(), result);
}

template <auto Function>
HostedRun::PropertyDescriptor HostedRun::Method(const char *name) {
  return InstanceMethod<&HostedRun::Call<Function>>(name);
}

Napi::Function HostedRun::Class(Napi::Env env) {
  return DefineClass(env, "HostedRun",
                     {
                         Method<cm_run_begin>("begin"),
                         Method<cm_run_load>("load"),
                         Method<cm_run_permit>("permit"),
                         Method<cm_run_add_earlier>("addEarlier"),
                         Method<cm_run_open_ledger>("openLedger"),
                         Method<cm_run_identify>("identify"),
                         Method<cm_run_attach>("attach"),
                         Method<cm_run_detach>("detach"),
                         Method<cm_run_yield>("yield"),
                         Method<cm_run_receive>("receive"),
                         Method<cm_run_tick>("tick"),
                         Method<cm_run_call_id>("callId"),
                         Method<cm_run_wait>("wait"),
                         Method<cm_run_label>("label"),
                         Method<cm_run_steering>("steering"),
                         Method<cm_run_labels>("labels"),
                         Method<cm_run_origins>("origins"),
                         Method<cm_run_writes_from>("writesFrom"),
                         Method<cm_run_shown>("shown"),
                         Method<cm_run_clear>("clear"),
                         Method<cm_run_decide>("decide"),
                         Method<cm_run_postpone>("postpone"),
                         Method<cm_run_start>("start"),
                         Method<cm_run_returned>("returned"),
                         Method<cm_run_reply>("reply"),
                         Method<cm_run_reply_too_large>("replyTooLarge"),
                         Method<cm_run_reject>("reject"),
                         Method<cm_run_refuse>("refuse"),
                         Method<cm_run_stop>("stop"),
                         Method<cm_run_fail>("fail"),
                         Method<cm_run_interrupt>("interrupt"),
                         Method<cm_run_drain>("drain"),
                         Method<cm_run_let_go>("letGo"),
                         Method<cm_run_unattend>("unattend"),
                         Method<cm_run_read_messages>("readMessages"),
                         Method<cm_run_progress>("progress"),
                         Method<cm_run_forget>("forget"),
                         Method<cm_run_set_terms>("setTerms"),
                         Method<cm_run_chunk>("chunk"),
                         Method<cm_run_committed>("committed"),
                         Method<cm_run_late_chunk>("lateChunk"),
                         Method<cm_run_log>("log"),
                         Method<cm_run_warn>("warn"),
                         Method<cm_run_remark>("remark"),
                         Method<cm_run_note_saved_result>("noteSavedResult"),
                         Method<cm_run_note_unsaved>("noteUnsaved"),
                         Method<cm_run_outcome>("outcome"),
                         Method<cm_run_summary>("summary"),
                         Method<cm_run_trace>("trace"),
                         InstanceMethod<&HostedRun::Free>("free"),
                     });
}

HostedRun::HostedRun(const Napi::CallbackInfo &info)
    : ObjectWrap(info),
      catalog_(UnwrapCatalog(info[0])),
      listener_(Napi::Weak(info[2].As<Napi::Function>())) {
  info.This().As<Napi::Object>().TypeTag(&kRunTag);
  const cm_settings settings = SettingsOf(info[1]);
  const cm_host host = outbox_.Host();
  run_.reset(cm_run_new(&host, catalog_.get(), &settings));
  if (!run_) throw Napi::Error::New(info.Env(), "Out of memory");
}

void HostedRun::RouteEvents(Napi::Value run, Outbox::Route route) {
  const auto object = run.As<Napi::Object>();
  if (object.CheckTypeTag(&kRunTag)) Unwrap(object)->outbox_.SetRoute(std::move(route));
}

void HostedRun::Free(const Napi::CallbackInfo &) {
  run_.reset();
  catalog_.reset();
  outbox_.Close();
}

}  // namespace codemode
