// What a game's own tasks, conditions and other nodes act through, and how they are described.
#ifndef KARAKURI_NODE_HPP
#define KARAKURI_NODE_HPP

#include "handle.hpp"
#include "value.hpp"

#include <optional>

namespace kkr {

/// A `kkr_port`.
struct Port {
    const char *name;
    const char *type;
    const char *default_value = nullptr;
};

using External = kkr_external;

/// A `kkr_transition`.
struct Transition {
    const char *from;
    const char *to;
    Event event;
    Priority priority;
    bool reselected;
};

class Token {
  public:
    Token() = default;
    Token(kkr_token token) : token_(token) {}
    operator kkr_token() const { return token_; }
    Result finish(bool success = true) const { return kkr_token_finish(token_, success); }
    Result post_finish(bool success = true) const { return kkr_token_post_finish(token_, success); }

  private:
    kkr_token token_{};
};

class Node : public Handle<kkr_node> {
  public:
    using Handle::Handle;

    Instance instance() const { return kkr_node_instance(handle_); }
    /// The user of the tree or caster.
    template <class T = void> T *user() const { return instance().user<T>(); }
    /// The `user` of the node's `NodeType`.
    template <class T = void> T *type_user() const;
    double time() const { return kkr_node_time(handle_); }
    double random() const { return kkr_node_random(handle_); }

    Value input(size_t index) const { return kkr_node_input(handle_, index); }
    Result write_input(size_t index, Value value) const {
        return kkr_node_write_input(handle_, index, value);
    }
    Result set_output(size_t index, Value value) const {
        return kkr_node_set_output(handle_, index, value);
    }
    template <class T = void> T *external(size_t index) const {
        return static_cast<T *>(kkr_node_external(handle_, index));
    }
    const char *name_text(uint64_t name) const { return kkr_node_name_text(handle_, name); }

    std::optional<Transition> transition() const {
        const kkr_transition *cause = kkr_node_transition(handle_);
        return cause ? std::optional(detail::from_c<Transition>(cause)) : std::nullopt;
    }
    Event event() const { return kkr_node_event(handle_); }
    Event find_event(const char *tag) const { return kkr_node_find_event(handle_, tag); }
    /// `visit` takes an `Event`, and returns a `Visit`.
    template <class F> Result visit_events(F visit) const {
        const kkr_visit_fn each = [](void *kept, const kkr_event *seen) {
            return detail::number(
                detail::guarded<Visit>([&] { return (*static_cast<F *>(kept))(Event(seen)); }));
        };
        return kkr_node_visit_events(handle_, each, &visit);
    }
    Result send(const char *tag, Span<Field> fields = {}, uint64_t origin = 0,
                double keep = 0) const {
        return kkr_node_send(handle_, tag, detail::Payload(fields, origin, keep));
    }
    Result request(const char *to, Priority priority = Priority::normal,
                   Fallback fallback = Fallback::none) const {
        return kkr_node_request(handle_, to, detail::number(priority), detail::number(fallback));
    }

    Result finish(bool success = true) const { return kkr_node_finish(handle_, success); }
    Token token() const { return kkr_node_token(handle_); }
    Result schedule_tick(double seconds) const { return kkr_node_schedule_tick(handle_, seconds); }
    Result cancel_tick() const { return kkr_node_cancel_tick(handle_); }
    Result broadcast(size_t index) const { return kkr_node_broadcast(handle_, index); }
    Result listen(uint64_t delegate, bool listens = true) const {
        return kkr_node_listen(handle_, delegate, listens);
    }
};

/// A node type made at run time, as for a script's class. `data` is the node's `data_size` bytes.
/// For one that you write in C++, see `Schema::add_task`.
struct NodeType : kkr_node_type {
    NodeType() { kkr_node_type_init(this, sizeof(kkr_node_type)); }
    NodeKind kind = NodeKind::task;
    Priority transition_priority = Priority::normal;
    std::vector<Port> inputs;
    std::vector<Port> outputs;
    std::vector<External> externals;
    std::vector<const char *> delegates;

    Callback<RunStatus(void *data, Node)> enter;
    Callback<RunStatus(void *data, Node, double dt)> tick;
    Callback<void(void *data, Node)> exit;
    Callback<void(void *data, Node, RunStatus)> state_completed;
    Callback<void(void *data, Node)> trigger_transitions;
    Callback<void(void *data, Node, uint64_t delegate)> hear;
    Callback<bool(void *data, Node)> test;
    Callback<double(void *data, Node)> score;
    Callback<Value(Node)> call;
    Callback<const char *(void *data, Node)> describe;
    Callback<void(void *data, Node, RunStatus)> restored;
    Callback<size_t(void *data, Node, void *out, size_t capacity)> write_data;
    Callback<bool(void *data, Node, uint32_t version, const void *bytes, size_t byte_count)>
        migrate_data;
};

template <class T> T *Node::type_user() const {
    const NodeType *type = static_cast<const NodeType *>(kkr_node_type_user(handle_));
    return type ? static_cast<T *>(type->user) : nullptr;
}

namespace detail {

/// Null if an earlier callback of this update has resumed on another thread.
inline const NodeType *type_of(kkr_node node) {
    return reported_if_null(static_cast<const NodeType *>(kkr_node_type_user(node)));
}

template <auto member, class R, class Data, class... C>
void route_node(R (*&slot)(void *, kkr_node, Data *, C...), const NodeType &type) {
    if (type.*member) {
        slot = [](void *, kkr_node node, Data *data, C... given) {
            if (const NodeType *found = type_of(node)) {
                return static_cast<R>(
                    (found->*member).from_c(const_cast<void *>(data), node, given...));
            }
            if constexpr (std::is_same_v<R, kkr_status>) {
                return R(KKR_RUNNING);
            } else {
                return R();
            }
        };
    }
}

/// The C struct for a type that is kept at this address.
inline kkr_node_type to_c(NodeType &type) {
    kkr_node_type raw = type;
    raw.kind = number(type.kind);
    raw.transition_priority = number(type.transition_priority);
    raw.inputs = to_c<kkr_port, Port>(type.inputs);
    raw.input_count = type.inputs.size();
    raw.outputs = to_c<kkr_port, Port>(type.outputs);
    raw.output_count = type.outputs.size();
    raw.externals = type.externals.data();
    raw.external_count = type.externals.size();
    raw.delegates = type.delegates.data();
    raw.delegate_count = type.delegates.size();
    route_node<&NodeType::enter>(raw.enter, type);
    route_node<&NodeType::tick>(raw.tick, type);
    route_node<&NodeType::exit>(raw.exit, type);
    route_node<&NodeType::state_completed>(raw.state_completed, type);
    route_node<&NodeType::trigger_transitions>(raw.trigger_transitions, type);
    route_node<&NodeType::hear>(raw.hear, type);
    route_node<&NodeType::test>(raw.test, type);
    route_node<&NodeType::score>(raw.score, type);
    route_node<&NodeType::describe>(raw.describe, type);
    route_node<&NodeType::restored>(raw.restored, type);
    route_node<&NodeType::write_data>(raw.write_data, type);
    route_node<&NodeType::migrate_data>(raw.migrate_data, type);
    if (type.call) {
        raw.call = [](void *, kkr_node node) -> kkr_value {
            const NodeType *found = type_of(node);
            return found ? found->call(node) : Value();
        };
    }
    raw.user = &type;
    raw.destructor = delete_as<NodeType>;
    return raw;
}

template <class T, auto member, class R, class... A>
void use_member(Callback<R(void *, A...)> &callback) {
    callback = [](void *data, A... arguments) {
        return InBytes<T>::template call<R>(data, member, arguments...);
    };
}

template <class T> void declare_ports(NodeType &type) {
    if constexpr (has_inputs<T>) {
        type.inputs.assign(std::begin(T::inputs), std::end(T::inputs));
    }
    if constexpr (has_outputs<T>) {
        type.outputs.assign(std::begin(T::outputs), std::end(T::outputs));
    }
    if constexpr (has_externals<T>) {
        type.externals.assign(std::begin(T::externals), std::end(T::externals));
    }
    if constexpr (has_delegates<T>) {
        type.delegates.assign(std::begin(T::delegates), std::end(T::delegates));
    }
}

template <class T, NodeKind kind> void use_members(NodeType &type) {
    if constexpr (kind == NodeKind::task || kind == NodeKind::evaluator) {
        type.enter = [](void *data, [[maybe_unused]] Node node) {
            InBytes<T>::construct(data);
            if constexpr (has_enter<T>) {
                return InBytes<T>::template call<RunStatus>(data, &T::enter, node);
            }
        };
    } else {
        static_assert(std::is_trivially_default_constructible_v<T>,
                      "this kind of node begins as zeros: give its fields no initial values");
        if constexpr (has_enter<T>) {
            use_member<T, &T::enter>(type.enter);
        }
    }
    if constexpr (has_tick<T>) {
        use_member<T, &T::tick>(type.tick);
    }
    if constexpr (has_exit<T>) {
        use_member<T, &T::exit>(type.exit);
    }
    if constexpr (has_state_completed<T>) {
        use_member<T, &T::state_completed>(type.state_completed);
    }
    if constexpr (has_trigger_transitions<T>) {
        use_member<T, &T::trigger_transitions>(type.trigger_transitions);
    }
    if constexpr (has_hear<T>) {
        use_member<T, &T::hear>(type.hear);
    }
    if constexpr (has_describe<T>) {
        use_member<T, &T::describe>(type.describe);
    }
    if constexpr (has_restored<T>) {
        use_member<T, &T::restored>(type.restored);
    }
    if constexpr (has_write_data<T>) {
        use_member<T, &T::write_data>(type.write_data);
    }
    if constexpr (has_migrate_data<T>) {
        use_member<T, &T::migrate_data>(type.migrate_data);
    }
    if constexpr (kind == NodeKind::condition) {
        use_member<T, &T::test>(type.test);
    } else if constexpr (kind == NodeKind::consideration) {
        use_member<T, &T::score>(type.score);
    } else if constexpr (kind == NodeKind::function) {
        static_assert(std::is_empty_v<T>, "a function has no data");
        type.call = [](Node node) {
            return InBytes<T>::template call<Value>(nullptr, &T::call, node);
        };
    }
}

template <class T, NodeKind kind> NodeType node_type(const char *name, void *user) {
    NodeType type;
    type.name = name;
    type.kind = kind;
    type.user = user;
    type.data_size = InBytes<T>::size;
    declare_ports<T>(type);
    use_members<T, kind>(type);
    if constexpr (has_configure<T>) {
        T::configure(type);
    }
    return type;
}

} // namespace detail

} // namespace kkr

#endif
