//! Filters, what is dropped at a confirm, and the authority's check of a client's data.

use super::stock::AimQuery;
use super::vector::{distance, dot, minus};
use super::{Beyond, Filter, SelfRule, Settings, Shape, Targeter, Verdict};
use crate::ability::{Task, tag_list};
use crate::base::name::NameId;
use crate::value::{Object, Target, TargetData, TargetKind};

/// Engines compute in single precision, so a length is checked only to this fraction of itself.
const SLACK: f64 = 1e-4;

type Fault = &'static str;

impl AimQuery<'_> {
    pub fn exists(&self, object: Object) -> bool {
        self.task.caster.host().exists(self.task.caster, object)
    }

    pub fn passes(&self, object: Object) -> bool {
        let Filter { caster: rule, class, tags, asks_host, is_inverted } = self.settings.filter;
        let caster = self.task.caster;
        let text = |name| caster.catalog().text(name);
        let has = |tag: &str| caster.host().has_tag(caster, object, &text(NameId::of(tag)));
        let meets_all = match rule {
            SelfRule::Allow => true,
            SelfRule::Exclude => object != caster.owner(),
            SelfRule::Demand => object == caster.owner(),
        } && (class == NameId::NONE
            || caster.host().is_a(caster, object, &text(class)))
            && (tags == NameId::NONE || tag_list(text(tags).as_str()).all(has))
            && (!asks_host || caster.host().accepts(self.task, object));
        meets_all != is_inverted
    }

    pub fn admits(&self, object: Object) -> bool {
        self.exists(object) && self.passes(object)
    }

    /// Returns `data` without the objects that `keeps` rejects. `lost` decides what becomes of a
    /// hit on such an object.
    fn without(
        &self,
        data: &TargetData,
        keeps: impl Fn(Object) -> bool,
        lost: impl Fn(TargetKind) -> Option<TargetKind>,
    ) -> TargetData {
        let lists = &self.task.caster.runtime().lists;
        lists.targets.collect(data.iter().filter_map(|target| {
            let kind = match target.kind {
                TargetKind::Hit { object, point, normal }
                    if object != Object::NONE && !keeps(object) =>
                {
                    lost(TargetKind::Hit { object: Object::NONE, point, normal })?
                }
                TargetKind::Objects(ref all) => TargetKind::Objects(
                    lists.objects.collect(all.iter().copied().filter(|it| keeps(*it))),
                ),
                ref other => other.clone(),
            };
            Some(Target { origin: target.origin, kind })
        }))
    }

    fn slack(&self) -> f64 {
        let Settings { range, radius, height, tolerance, .. } = self.settings;
        tolerance + (range + radius + height) * SLACK
    }

    fn check_range(&self, target: &Target) -> Result<Verdict, Fault> {
        let Settings { range, radius, beyond, .. } = self.settings;
        let sweep = if self.shape == Shape::Line { radius } else { 0.0 };
        let is_near = |point| self.reach_to(point) <= range + sweep + self.slack();
        if (self.shape == Shape::Custom && range == 0.0)
            || (is_near(target.point()) && is_near(target.origin))
        {
            Ok(Verdict::Valid)
        } else if beyond == Beyond::Report {
            Ok(Verdict::Beyond)
        } else {
            Err("it is out of range")
        }
    }

    /// Whether the objects are about where the data puts them, as far as the host can tell.
    fn are_around(&self, target: &Target, center: crate::value::Vec3, radius: f64) -> bool {
        target.objects().is_empty()
            || self.nearby(center, radius + self.slack(), |all| {
                let is_there =
                    |object| all.is_none_or(|all| all.iter().any(|it| it.object == object));
                target.objects().iter().copied().all(is_there)
            })
    }

    /// Checks that the class's shape could have produced the data.
    fn check_shape(&self, data: &[Target]) -> Result<(), Fault> {
        let Settings { radius, height, count, .. } = self.settings;
        let expect = |holds: bool, fault| if holds { Ok(()) } else { Err(fault) };
        match (self.shape, data) {
            (Shape::Custom, [_, ..]) => Ok(()),
            (
                Shape::Line,
                [
                    it @ Target {
                        kind: TargetKind::Hit { .. } | TargetKind::Location { .. }, ..
                    },
                ],
            ) => {
                let reach = self.settings.range.max(distance(it.point(), self.origin)) + radius;
                expect(self.are_around(it, self.origin, reach), "its object is out of range")
            }
            (
                Shape::Ground | Shape::Placement,
                [Target { kind: TargetKind::Location { point, .. }, .. }],
            ) => {
                let level = dot(minus(*point, self.origin), self.up).abs();
                expect(level <= height + self.slack(), "it is too high or too low")?;
                expect(self.shape == Shape::Ground || self.has_room_at(*point), "it has no room")
            }
            (Shape::Radius, [it @ Target { kind: TargetKind::Objects(all), origin }]) => {
                expect(count == 0 || all.len() <= count as usize, "it has too many objects")?;
                let is_repeated = (1..all.len()).any(|at| all[..at].contains(&all[at]));
                expect(!is_repeated, "it names an object twice")?;
                expect(self.are_around(it, *origin, radius), "an object is outside the radius")
            }
            (Shape::Object, [it @ Target { kind: TargetKind::Hit { point, .. }, .. }]) => {
                expect(self.are_around(it, *point, 0.0), "its object is not at its point")
            }
            _ => Err("its class makes no such data"),
        }
    }
}

impl Task<'_> {
    /// Returns the targeter's data without the objects that have vanished or that fail the filter.
    pub(super) fn filtered_data(self, targeter: Targeter<'_>) -> TargetData {
        let query = self.query(targeter);
        query.without(&targeter.data(), |object| query.admits(object), |_| None)
    }

    /// A hit on an object that has vanished becomes a hit on nothing.
    pub(in crate::ability) fn without_vanished(
        self,
        of: Targeter<'_>,
        data: &TargetData,
    ) -> TargetData {
        let query = self.query(of);
        query.without(data, |object| query.exists(object), Some)
    }

    /// Returns a client's data as it may be delivered, or what is wrong with the data. An object
    /// that has vanished in the meantime is not the client's fault.
    pub(in crate::ability) fn validate_client_data(
        self,
        data: &TargetData,
    ) -> Result<(TargetData, Verdict), Fault> {
        let targeter = self.attached_targeter().ok_or("the task has no targeter")?;
        self.caster.host().locate(self);
        let (query, data) = (self.query(targeter), self.without_vanished(targeter, data));
        let mut verdict = Verdict::Valid;
        for target in data.iter() {
            if query.check_range(target)? == Verdict::Beyond {
                verdict = Verdict::Beyond;
            }
            if !target.objects().iter().all(|&object| query.passes(object)) {
                return Err("the filter turns down an object");
            }
        }
        query.check_shape(&data)?;
        if !self.is_live() || !self.caster.host().check_data(self, &data) {
            return Err("the game turns it down");
        }
        Ok((data, verdict))
    }
}
