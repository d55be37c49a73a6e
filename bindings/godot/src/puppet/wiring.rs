//! Joins a puppet to the animset, the model and the notifier that its properties name.
//!
//! A change only marks it stale. So properties can be set in any order, and the work is done once,
//! before the puppet is next used.

use super::LivePuppet;
use crate::animset::{KarakuriAnimset, Repertoire};
use crate::model::{ClipSource, Mixer, Model, RootMotion};
use crate::report;
use crate::world::{Host, Member};
use godot::classes::Engine;
use godot::prelude::*;
use karakuri_core::host::NameId;
use karakuri_core::host::puppet::{LoopOptions, Play};
use karakuri_core::host::text::quoted;
use karakuri_core::host::{Error, Result};
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Clone)]
pub struct Wiring {
    pub animset: Option<Gd<KarakuriAnimset>>,
    pub animator: NodePath,
    pub tree_node: String,
    pub screen_notifier: NodePath,
}

impl Wiring {
    fn animator(&self, puppet: &Gd<Node>) -> Result<Option<Gd<Node>>> {
        follow(puppet, "animator", &self.animator)
    }

    fn notifier(&self, puppet: &Gd<Node>) -> Result<Option<Gd<Node>>> {
        match follow(puppet, "screen_notifier", &self.screen_notifier)? {
            Some(node) if !node.has_signal("screen_entered") => Err(Error::argument(format!(
                "screen_notifier is a {}, and not a VisibleOnScreenNotifier2D or 3D",
                node.get_class()
            ))),
            found => Ok(found),
        }
    }

    /// What would be logged when the game runs. Changes nothing.
    pub fn problems(&self, puppet: &Gd<Node>, autoplay: &str) -> Vec<String> {
        let clips = self.animator(puppet).and_then(|animator| {
            let check = |it| Model::check(&it, &self.tree_node).and_then(|()| ClipSource::of(&it));
            animator.map(check).transpose()
        });
        let refusals = [clips.as_ref().err().cloned(), self.notifier(puppet).err()];
        let mut problems: Vec<_> = refusals.iter().flatten().map(Error::to_string).collect();
        match clips {
            Ok(None) if self.animset.is_none() => {
                problems
                    .push("It has nothing to play: set its animator, its animset, or both.".into());
            }
            Ok(clips) => {
                let (repertoire, faults) =
                    Repertoire::compile(self.animset.as_ref(), clips.as_ref());
                problems.extend(faults.iter().map(ToString::to_string));
                let name = NameId::of(autoplay);
                if !autoplay.is_empty()
                    && repertoire.is_some_and(|it| it.animset.find(name).is_none())
                {
                    problems.push(format!(
                        "autoplay is {}, but there is no such clip",
                        quoted(autoplay)
                    ));
                }
            }
            Err(_) => {}
        }
        problems
    }
}

fn follow(puppet: &Gd<Node>, property: &str, path: &NodePath) -> Result<Option<Gd<Node>>> {
    crate::paths::node_at(puppet, path).map_err(|_| {
        let path = quoted(&path.to_string());
        Error::argument(format!("{property} is {path}, but there is no such node"))
    })
}

/// What the wiring has led to.
#[derive(Default)]
pub struct Rig {
    pub model: Option<Model>,
    pub root_motion: Option<RefCell<RootMotion>>,
    connections: Vec<(InstanceId, &'static str, Callable)>,
}

impl Rig {
    pub fn mixer(&self) -> Option<&Mixer> {
        self.model.as_ref()?.mixer()
    }

    fn connect(
        &mut self,
        source: InstanceId,
        signal: &'static str,
        puppet: InstanceId,
        react: impl Fn(&Rc<LivePuppet>, &Host) + Send + Sync + 'static,
    ) {
        // The editor may unload the library, and this callable with it.
        let object = Gd::<Object>::try_from_instance_id(source).ok();
        let Some(mut object) = object.filter(|_| !Engine::singleton().is_editor_hint()) else {
            return;
        };
        let callable = Callable::from_sync_fn(signal, move |_| {
            LivePuppet::forward(puppet, |host, puppet| react(puppet, host));
        });
        object.connect(signal, &callable);
        self.connections.push((source, signal, callable));
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        for (source, signal, callable) in &self.connections {
            if let Ok(mut object) = Gd::<Object>::try_from_instance_id(*source) {
                object.disconnect(*signal, callable);
            }
        }
    }
}

impl LivePuppet {
    pub(super) fn rewire(self: &Rc<Self>, host: &Host, wiring: Wiring) {
        drop(self.wiring.replace(wiring));
        self.mark_stale(host);
    }

    pub(super) fn mark_stale(self: &Rc<Self>, host: &Host) {
        self.is_stale.set(true);
        host.puppets.stale.set(self.seat.key.id, self, true);
    }

    /// Gives the model back.
    pub(super) fn unwire(self: &Rc<Self>, host: &Host) {
        self.is_stale.set(false);
        host.puppets.stale.set(self.seat.key.id, self, false);
        drop(self.rig.take());
    }

    #[inline]
    pub fn refresh(self: &Rc<Self>, host: &Host) {
        if self.is_stale.get() {
            self.wire(host);
        }
    }

    /// Its paths may have led nowhere until now.
    pub(super) fn get_ready(self: &Rc<Self>, host: &Host, autoplay: &str) -> Result<()> {
        self.wire(host);
        let puppet = self.instance(host)?;
        if !autoplay.is_empty() && puppet.status().looping.is_none() {
            puppet
                .play_loop(Play::Clip(autoplay), LoopOptions::default())
                .map_err(|why| why.about("autoplay"))?;
        }
        Ok(())
    }

    #[cold]
    fn wire(self: &Rc<Self>, host: &Host) {
        self.unwire(host);
        let (Some(node), wiring) = (self.seat.node(), self.wiring.borrow().clone()) else { return };
        let (id, mut rig) = (self.seat.node, Rig::default());
        let complain = |why| {
            if node.is_node_ready() {
                report::error(format_args!("{}: {why}", report::describe(id)));
            }
        };

        let clips = rig.take_animator(&wiring, &node).map_err(complain);
        if let Some(file) = &wiring.animset {
            rig.connect(file.instance_id(), "changed", id, Self::mark_stale);
        }
        // After a fault it goes on with what it had.
        if let Ok(clips) = &clips
            && let Some(new) = host.library.repertoire(wiring.animset.as_ref(), clips.as_ref())
            && let Ok(instance) = self.instance(host)
            && !instance.is_leaving()
        {
            instance.set_animset(&new.animset);
            self.repertoire.replace(new);
        } else if !clips.ok().flatten().is_some_and(|clips| self.repertoire().fits(&clips)) {
            rig.model = None;
        }
        rig.root_motion = rig.mixer().and_then(RootMotion::of).map(RefCell::new);

        if let Ok(Some(mut notifier)) = wiring.notifier(&node).map_err(complain) {
            for (signal, is_seen) in [("screen_entered", true), ("screen_exited", false)] {
                let react =
                    move |puppet: &Rc<Self>, host: &Host| puppet.set_on_screen(host, is_seen);
                rig.connect(notifier.instance_id(), signal, id, react);
            }
            self.showing.follow_notifier(notifier.call("is_on_screen", &[]).booleanize());
        }
        self.rig.replace(Some(Rc::new(rig)));
        self.showing.forget_pose();
        self.stride.begin();
        if let Ok(instance) = self.instance(host) {
            self.stride.note_shot(instance);
        }
        self.line_up(host);
    }
}

impl Rig {
    fn take_animator(&mut self, wiring: &Wiring, puppet: &Gd<Node>) -> Result<Option<ClipSource>> {
        let Some(animator) = wiring.animator(puppet)? else { return Ok(None) };
        let clips = ClipSource::of(&animator)?;
        let (source, signal) = match &clips {
            ClipSource::Mixer(mixer) => (mixer.instance_id(), "animation_list_changed"),
            ClipSource::Frames(_) => (animator.instance_id(), "sprite_frames_changed"),
        };
        // What a tool script did to the model would be saved with the scene.
        if !Engine::singleton().is_editor_hint() {
            self.model = Some(Model::take_over(animator, &wiring.tree_node, puppet)?);
        }
        self.connect(source, signal, puppet.instance_id(), LivePuppet::mark_stale);
        Ok(Some(clips))
    }
}
