// Tree assets and running trees.
#ifndef KARAKURI_TREE_HPP
#define KARAKURI_TREE_HPP

#include "puppet.hpp"
#include "schema.hpp"

namespace kkr {

class TreeAsset : public Handle<kkr_tree_asset> {
  public:
    using Handle::Handle;
    template <class T> void operator=(Owned<T> &&) = delete;

    static Owned<TreeAsset> load(std::string_view text, const LoadOptions &options = {}) {
        kkr_tree_asset made{};
        kkr_tree_asset_load(text.data(), text.size(), detail::Load(options), &made);
        return Owned<TreeAsset>(TreeAsset(made));
    }
    Result release() const { return kkr_tree_asset_release(handle_); }
};

class Tree : public InstanceHandle<kkr_tree> {
  public:
    using InstanceHandle::InstanceHandle;
    template <class T> void operator=(Owned<T> &&) = delete;

    Result set_context(const char *name, uint64_t object) const {
        return kkr_tree_set_context(handle_, name, object);
    }
    Result set_external(const char *name, void *data) const {
        return kkr_tree_set_external(handle_, name, data);
    }
    Result set_puppet(Puppet puppet, const char *name = nullptr) const {
        return kkr_tree_set_puppet(handle_, name, puppet);
    }
    Result set_caster(Handle<kkr_caster> caster) const {
        return kkr_tree_set_caster(handle_, caster);
    }
    Result set_squad(const char *name) const { return kkr_tree_set_squad(handle_, name); }

    Result start(uint64_t seed = 0) const { return kkr_tree_start(handle_, seed); }
    Result stop() const { return kkr_tree_stop(handle_); }
    Result restart() const { return kkr_tree_restart(handle_); }
    Result swap(const TreeAsset &asset, Span<Field> params = {}) const {
        return kkr_tree_swap(handle_, asset, detail::to_c<kkr_field>(params), params.size());
    }
    Result set_override(const char *tag, const TreeAsset &asset, Span<Field> params = {}) const {
        return kkr_tree_set_override(handle_, tag, asset, detail::to_c<kkr_field>(params),
                                     params.size());
    }
    Result destroy() const { return kkr_tree_destroy(handle_); }

    Result update(double dt) const { return kkr_tree_update(handle_, dt); }
    Result update_tasks(double dt) const { return kkr_tree_update_tasks(handle_, dt); }
    Result update_transitions() const { return kkr_tree_update_transitions(handle_); }
    NextTick next_tick(double *seconds = nullptr) const {
        return NextTick(kkr_tree_next_tick(handle_, seconds));
    }

    Result send(const char *tag, Span<Field> fields = {}, uint64_t origin = 0,
                double keep = 0) const {
        return kkr_tree_send(handle_, tag, detail::Payload(fields, origin, keep));
    }
    Result post_event(const char *tag, Span<Field> fields = {}, uint64_t origin = 0,
                      double keep = 0) const {
        return kkr_tree_post_event(handle_, tag, detail::Payload(fields, origin, keep));
    }
    Result request(const char *to, Priority priority = Priority::normal,
                   Fallback fallback = Fallback::none) const {
        return kkr_tree_request(handle_, to, detail::number(priority), detail::number(fallback));
    }
    Result post_request(const char *to, Priority priority = Priority::normal,
                        Fallback fallback = Fallback::none) const {
        return kkr_tree_post_request(handle_, to, detail::number(priority),
                                     detail::number(fallback));
    }
    Result broadcast(const char *delegate) const { return kkr_tree_broadcast(handle_, delegate); }

    RunStatus status() const { return RunStatus(kkr_tree_status(handle_)); }
    bool is_active(const char *path) const { return kkr_tree_is_active(handle_, path); }
    const char *state() const { return kkr_tree_state(handle_); }
    double time_in_state(const char *path) const { return kkr_tree_time_in_state(handle_, path); }
    Value var(const char *name) const { return kkr_tree_var(handle_, name); }
    Result set_var(const char *name, Value value) const {
        return kkr_tree_set_var(handle_, name, value);
    }
    Value param(const char *name) const { return kkr_tree_param(handle_, name); }
    Result set_param(const char *name, Value value) const {
        return kkr_tree_set_param(handle_, name, value);
    }
    const char *name_text(uint64_t name) const { return kkr_tree_name_text(handle_, name); }

    Result force_condition(const char *path, int32_t transition, Force force) const {
        return kkr_tree_force_condition(handle_, path, transition, detail::number(force));
    }
};

struct TreeOptions : kkr_tree_options {
    TreeOptions() { kkr_tree_options_init(this, sizeof(kkr_tree_options)); }
    std::vector<Field> params;
    Callback<void(Tree, RunStatus)> on_status;
    Callback<void(Tree, const Transition &)> on_transition;
    Callback<void(Tree, NextTick, double seconds)> on_schedule;
    Callback<void(Tree)> on_overrides;
    Callback<const char *(Tree)> describe;
};

namespace detail {

template <auto member, class R, class... C>
void route_tree(R (*&slot)(void *, C...), const TreeOptions &options) {
    if (options.*member) {
        slot = [](void *user, C... given) -> R {
            const TreeOptions *kept = callbacks_in<TreeOptions>(user);
            return kept ? (kept->*member).from_c(given...) : R();
        };
    }
}

/// The C struct for a tree whose attachment will have these options as its callbacks.
inline kkr_tree_options to_c(const TreeOptions &options) {
    kkr_tree_options raw = options;
    raw.user = nullptr;
    raw.params = to_c<kkr_field, Field>(options.params);
    raw.param_count = options.params.size();
    route_tree<&TreeOptions::on_status>(raw.on_status, options);
    route_tree<&TreeOptions::on_transition>(raw.on_transition, options);
    route_tree<&TreeOptions::on_schedule>(raw.on_schedule, options);
    route_tree<&TreeOptions::on_overrides>(raw.on_overrides, options);
    route_tree<&TreeOptions::describe>(raw.describe, options);
    return raw;
}

} // namespace detail

} // namespace kkr

#endif
