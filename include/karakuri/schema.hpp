// Schemas: what a game offers to its trees.
#ifndef KARAKURI_SCHEMA_HPP
#define KARAKURI_SCHEMA_HPP

#include "load.hpp"
#include "node.hpp"

namespace kkr {

class Schema : public Handle<kkr_schema> {
  public:
    using Handle::Handle;
    template <class T> void operator=(Owned<T> &&) = delete;

    static Owned<Schema> create() {
        kkr_schema made{};
        kkr_schema_create(&made);
        return Owned<Schema>(Schema(made));
    }
    static Owned<Schema> load(std::string_view source, const LoadOptions &options = {}) {
        kkr_schema made{};
        kkr_schema_load(source.data(), source.size(), detail::Load(options), &made);
        return Owned<Schema>(Schema(made));
    }
    Result release() const { return kkr_schema_release(handle_); }

    /// Adds the struct `T` as a task. Its fields are the task's data, made anew at each enter. Its
    /// methods are the callbacks of a `NodeType`, by the same names and without `data`. It may have
    /// the static arrays `inputs`, `outputs`, `externals` and `delegates`, and for all else
    /// `static void configure(NodeType &)`. `user` is for `Context::type_user`.
    template <class T> Result add_task(const char *name, void *user = nullptr) const {
        return add_node(detail::node_type<T, NodeKind::task>(name, user));
    }
    template <class T> Result add_evaluator(const char *name, void *user = nullptr) const {
        return add_node(detail::node_type<T, NodeKind::evaluator>(name, user));
    }
    /// The same for a struct with `test`. Its fields are zeroed at the tree's start.
    template <class T> Result add_condition(const char *name, void *user = nullptr) const {
        return add_node(detail::node_type<T, NodeKind::condition>(name, user));
    }
    /// And for one with `score`.
    template <class T> Result add_consideration(const char *name, void *user = nullptr) const {
        return add_node(detail::node_type<T, NodeKind::consideration>(name, user));
    }
    /// And for one with `call`, and no fields.
    template <class T> Result add_function(const char *name, void *user = nullptr) const {
        return add_node(detail::node_type<T, NodeKind::function>(name, user));
    }
    Result add_node(NodeType type) const {
        auto kept = std::make_unique<NodeType>(std::move(type));
        const kkr_node_type raw = detail::to_c(*kept);
        return detail::hand_over(kept, kkr_schema_add_node(handle_, &raw));
    }

    Result add_enum(const char *name, Span<const char *> choices) const {
        return kkr_schema_add_enum(handle_, name, choices.data(), choices.size());
    }

    Result add_context(const char *name) const {
        return kkr_schema_add_context(handle_, name, nullptr, 0, nullptr);
    }
    /// `get` captures nothing, and is `Value(User of_tree, uint64_t object, size_t index)`.
    template <class Get>
    Result add_context(const char *name, Span<Port> properties, Get get) const {
        detail::stateless(&get);
        const kkr_property_fn read = [](void *user, uint64_t object, size_t index) -> kkr_value {
            return ask<Value, Get>(User(user), object, index);
        };
        return kkr_schema_add_context(handle_, name, detail::to_c<kkr_port>(properties),
                                      properties.size(), read);
    }

    /// Each is null, or captures nothing: `std::optional<Vec3>(User of_tree, uint64_t object)` and
    /// `bool(User of_tree, uint64_t object)`.
    template <class Position, class Exists>
    Result set_object_hooks([[maybe_unused]] Position position,
                            [[maybe_unused]] Exists exists) const {
        kkr_position_fn position_fn = nullptr;
        kkr_exists_fn exists_fn = nullptr;
        if constexpr (!std::is_null_pointer_v<Position>) {
            detail::stateless(&position);
            position_fn = [](void *user, uint64_t object, Vec3 *out) {
                const auto found = ask<std::optional<Vec3>, Position>(User(user), object);
                *out = found.value_or(Vec3{});
                return found.has_value();
            };
        }
        if constexpr (!std::is_null_pointer_v<Exists>) {
            detail::stateless(&exists);
            exists_fn = [](void *user, uint64_t object) {
                return ask<bool, Exists>(User(user), object);
            };
        }
        return kkr_schema_set_object_hooks(handle_, position_fn, exists_fn);
    }

    Result forbid(const char *what) const { return kkr_schema_forbid(handle_, what); }
    const char *text() const { return kkr_schema_text(handle_); }

  private:
    template <class R, class F, class... A> static R ask(A... arguments) noexcept {
        return detail::guarded<R>(
            [&] { return detail::call_as<R>(detail::stateless<F>(), arguments...); });
    }
};

} // namespace kkr

#endif
