//! A targeter in a save.

use super::{
    Beyond, Filter, Owner, Progress, Record, SelfRule, Settings, Step, Targeter, Verdict,
    check_targets,
};
use crate::ability::task::Job;
use crate::ability::{Caster, Reticle, Task};
use crate::runtime::{Instance, Key};
use crate::serialize::{Report, SavedText, text};
use crate::task::Data;
use crate::value::{Object, TargetData, Vec3};
use crate::{saved_structs, saved_variants};

saved_structs! {
    pub(in crate::ability) struct SavedTargeter {
        pub class: SavedText,
        owner: Owner,
        progress: Progress,
        verdict: Verdict,
        has_moved: bool,
        data: TargetData,
        memory: Data,
        settings: SavedSettings,
    }

    struct SavedSettings {
        range: f64,
        beyond: Beyond,
        radius: f64,
        height: f64,
        up: Vec3,
        count: u32,
        channel: u32,
        tolerance: f64,
        caster: SelfRule,
        class: SavedText,
        tags: SavedText,
        asks_host: bool,
        is_inverted: bool,
    }
}

saved_variants!(Owner { 0 => Host, 1 => Task, 2 => StandIn });
saved_variants!(Progress { 0 => Idle, 1 => Initialised, 2 => Started, 3 => Shown });
saved_variants!(Verdict { 0 => NoTarget, 1 => Valid, 2 => Beyond, 3 => OutOfRange, 4 => NoFloor, 5 => Blocked });
saved_variants!(Beyond { 0 => Clamp, 1 => Refuse, 2 => Report });
saved_variants!(SelfRule { 0 => Allow, 1 => Exclude, 2 => Demand });

impl SavedSettings {
    /// `None` unless a host could have given them.
    fn read(&self, caster: Instance<'_, Caster>) -> Option<Settings> {
        let Self {
            range,
            beyond,
            radius,
            height,
            up,
            count,
            channel,
            tolerance,
            asks_host,
            is_inverted,
            ..
        } = *self;
        let catalog = caster.catalog();
        let (class, tags) =
            (catalog.intern(self.class.as_str()), catalog.intern_tags(self.tags.as_str()).ok()?);
        let filter = Filter { caster: self.caster, class, tags, asks_host, is_inverted };
        Some(Settings { range, beyond, radius, height, up, count, channel, tolerance, filter })
            .filter(|it| it.check().is_ok())
    }
}

impl<'w> Targeter<'w> {
    pub(in crate::ability) fn saved_state(self) -> SavedTargeter {
        let Record { settings, verdict, owner, progress, has_moved, .. } = self.record();
        let Settings { range, beyond, radius, height, up, count, channel, tolerance, filter } =
            settings;
        let Filter { caster, class, tags, asks_host, is_inverted } = filter;
        let [class, tags] = [class, tags].map(|name| self.caster.catalog().text(name));
        let memory = self.memory().map(|it| Data::of_words(it.words(), self.class().data_size, 0));
        SavedTargeter {
            class: text(self.class().name.as_str()),
            owner,
            progress,
            verdict,
            has_moved,
            data: self.data(),
            memory: memory.unwrap_or_default(),
            settings: SavedSettings {
                range,
                beyond,
                radius,
                height,
                up,
                count,
                channel,
                tolerance,
                caster,
                class,
                tags,
                asks_host,
                is_inverted,
            },
        }
    }

    /// One that the host has made stays, idle. Any other goes, and its class is not told.
    pub(in crate::ability) fn forget_task(self) {
        let Record { class, settings, owner, .. } = self.record();
        self.store(TargetData::EMPTY);
        self.edit(|it| *it = Record { class, settings, owner, ..Record::default() });
        if owner != Owner::Host {
            self.remove();
        }
    }

    /// One that the host had made goes into the first of its class that the caster has, apart from
    /// those `taken`, so that the host's handle works. It counts as being in a callback until revived.
    pub(in crate::ability) fn restore(
        caster: Instance<'w, Caster>,
        saved: &SavedTargeter,
        task: Option<Task<'w>>,
        taken: &[Key],
        report: &mut Report,
    ) -> Option<Key> {
        (task.is_some() || saved.owner == Owner::Host).then_some(())?;
        let is_free = |it: &Self| {
            saved.owner == Owner::Host
                && it.class().name.id() == saved.class.id()
                && !taken.contains(&it.key())
        };
        let class = match task {
            Some(task) => task.activation().find_class(saved.class.id()),
            None => caster.catalog().find_class(saved.class.id()),
        };
        let make = || Self::make(caster, class?, saved.owner).ok();
        let Some(targeter) = Self::all(caster).find(is_free).or_else(make) else {
            report.dropped("targeter", saved.class.as_str(), "is not defined any more");
            return None;
        };
        let settings = saved.settings.read(caster);
        targeter
            .edit(|it| (it.settings, it.is_in_callback) = (settings.unwrap_or(it.settings), true));
        let size = targeter.class().data_size;
        if targeter.memory().is_some_and(|it| !saved.memory.copy_to_words(it.words(), size, 0)) {
            report.dropped(
                "targeter",
                saved.class.as_str(),
                "has data of another size, which is not loaded",
            );
        }
        if let Some((task, Job::Target(job))) = task.map(|task| (task, task.record().job)) {
            task.wire(targeter, job.mode);
            // The host never sees a stand-in, which has none of its data.
            let progress =
                if saved.owner == Owner::StandIn { Progress::Idle } else { saved.progress };
            let controller =
                if progress == Progress::Idle { Object::NONE } else { caster.controller() };
            targeter.edit(|it| {
                (it.progress, it.controller) = (progress, controller);
                (it.verdict, it.has_moved) = (saved.verdict, saved.has_moved);
            });
            check_targets(&saved.data).iter().for_each(|()| targeter.store(saved.data.clone()));
        }
        Some(targeter.key())
    }

    /// Its task, if it has one, is held.
    pub(in crate::ability) fn run_after_load(self) {
        let Record { owner, progress, has_moved, .. } = self.record();
        self.edit(|it| it.is_in_callback = false);
        if owner == Owner::StandIn {
            return;
        }
        self.call(Step::Restore);
        if progress == Progress::Shown {
            self.tell_reticle(Reticle::Show);
            self.edit(|it| it.has_moved |= has_moved);
        } else if self.record().is_being_destroyed && self.task().is_none() {
            self.dispose();
        }
    }
}
