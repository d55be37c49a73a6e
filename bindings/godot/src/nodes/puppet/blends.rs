//! The methods of `KarakuriPuppet` for blends and overlays.

use super::node::with;
use super::{KarakuriPuppet, LivePuppet};
use crate::runtime::LiveNode;
use godot::prelude::*;
use karakuri_core::host::flicks;

#[godot_api(secondary)]
impl KarakuriPuppet {
    /// Sets a 1D blend's position on its axis, whether or not the blend is playing.
    #[func(gd_self)]
    fn set_blend(this: Gd<Self>, blend: String, value: f64) {
        with(&this, "set_blend", |puppet| puppet.set_blend(&blend, value));
    }

    /// Returns the position that was set for a 1D blend, which is 0 at first.
    #[func(gd_self)]
    fn get_blend(this: Gd<Self>, blend: String) -> f64 {
        with(&this, "get_blend", |puppet| puppet.blend_value(&blend)).unwrap_or(0.0)
    }

    /// Sets a 2D blend's position, whether or not the blend is playing.
    #[func(gd_self)]
    fn set_blend_2d(this: Gd<Self>, blend: String, value: Vector2) {
        with(&this, "set_blend_2d", |it| it.set_blend_2d(&blend, [value.x.into(), value.y.into()]));
    }

    /// Returns the position that was set for a 2D blend, which is zero at first.
    #[func(gd_self)]
    fn get_blend_2d(this: Gd<Self>, blend: String) -> Vector2 {
        let [x, y] =
            with(&this, "get_blend_2d", |it| it.blend_value_2d(&blend)).unwrap_or_default();
        Vector2::new(x as real, y as real)
    }

    /// Sets how strongly an overlay shows when it is not fading, from 0 to 1.
    #[func(gd_self)]
    fn set_overlay_weight(this: Gd<Self>, overlay: String, weight: f64) {
        with(&this, "set_overlay_weight", |puppet| puppet.set_overlay_weight(&overlay, weight));
    }

    /// Returns the weight that was set for an overlay, which is 1 at first.
    #[func(gd_self)]
    fn get_overlay_weight(this: Gd<Self>, overlay: String) -> f64 {
        with(&this, "get_overlay_weight", |puppet| puppet.overlay_weight(&overlay)).unwrap_or(0.0)
    }

    /// Stops an overlay's loop, which fades out over `fade` seconds.
    #[func(gd_self)]
    fn clear_overlay_loop(this: Gd<Self>, overlay: String, #[opt(default = 0.0)] fade: f64) {
        with(&this, "clear_overlay_loop", |puppet| {
            Ok(puppet.clear_loop_of(Some(puppet.overlay_id(&overlay)?), flicks(fade, "fade")?))
        });
    }

    /// In a handler of one of the puppet's signals: the overlay that the signal came from, or an
    /// empty name for the body.
    #[func(gd_self)]
    fn get_signal_overlay(this: Gd<Self>) -> StringName {
        let name = LivePuppet::call(&this, "get_signal_overlay", |_, it| {
            let library = it.library();
            let overlay =
                it.event_overlay.get().filter(|id| id.index() < library.animset.overlays.len());
            Ok(library.overlay_name(overlay))
        });
        name.unwrap_or_default()
    }
}
