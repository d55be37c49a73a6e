//! GDScript coroutines: calls that have returned at an `await`.

use crate::runtime::Addon;
use godot::prelude::*;

pub fn is_coroutine(object: &Gd<Object>) -> bool {
    object.get_class() == "GDScriptFunctionState"
}

/// Returns whether the call that gave this result has stopped at an `await`.
#[inline]
pub fn has_awaited(result: &Variant) -> bool {
    result.get_type() == VariantType::OBJECT && result.try_to().is_ok_and(|it| is_coroutine(&it))
}

pub fn awaited_by(coroutine: &Gd<Object>) -> Option<Gd<Object>> {
    let connection = coroutine.get_incoming_connections().get(0)?;
    connection.get_or_nil("signal").try_to::<Signal>().ok()?.object().filter(is_coroutine)
}

/// If `result` is a coroutine, returns `true` and later calls `on_result` with the final result.
pub fn on_completion(
    result: &Variant,
    on_result: impl Fn(&Addon, &Variant) + Send + Sync + 'static,
) -> bool {
    let state = result.try_to::<Gd<Object>>().ok();
    let Some(mut state) = state.filter(is_coroutine) else {
        return false;
    };
    let world = Addon::get().map(|addon| addon.restart_count);
    let completed = Callable::from_sync_fn("completed", move |result| {
        let nil = Variant::nil();
        let result = result.first().copied().unwrap_or(&nil);
        Addon::serve(|addon| {
            (world == Some(addon.restart_count)).then(|| on_result(addon, result))
        });
    });
    state.connect("completed", &completed);
    true
}
