extends "caster_suite.gd"
## Casters in snapshots and saves. Each scenario runs with both.

const COUNTING := """
[root]
transitions = [{ on = "succeeded", to = "@succeeded" }]
[[state]]
path = "Aim"
tasks = [{ task = "wait_target", class = "bolt" }]
transitions = [{ on = "succeeded", to = "Count" }]
[[state]]
path = "Count"
tasks = [{ task = "count_down", ticks = 10 }]
"""

var _snapshot: KarakuriSnapshot
var _saved: PackedByteArray
var _abilities: Array[KarakuriAbility]


class Slash:
	extends Spell

	func _activate() -> bool:
		if not is_committed() and not await wait_target():
			return false
		var clip := play(&"slash")
		if await wait_cue(&"hit"):
			suite.note("hit %s" % get_targets()[0].point.x)
		return await clip

	func _restored() -> bool:
		return await _activate()


class Barrage:
	extends Spell
	@export_storage var shots := 0
	@export_storage var victim: Node

	func _activate() -> bool:
		victim = actor
		return await _fire()

	func _restored() -> bool:
		suite.note("restored %d %s" % [shots, victim == actor])
		return await _fire()

	func _fire() -> bool:
		while shots < 3:
			await wait(0.5)
			shots += 1
		return true


class Counter:
	extends KarakuriTargeter
	@export_storage var steps := 0

	func _aim() -> void:
		steps += 1
		set_targets([{point = Vector3(steps, 0, 0)}])


func _in_both(abilities: Array[KarakuriAbility], scenario: Callable) -> void:
	_abilities = abilities
	for snapshot: KarakuriSnapshot in [KarakuriSnapshot.new(), null]:
		_snapshot = snapshot
		add_caster(abilities)
		scenario.call()
		hero.free()
		heard = []


func _keep() -> void:
	if _snapshot:
		_snapshot.take()
	else:
		_saved = KarakuriWorld.save(hero)
	heard = []


## A save goes into a new character.
func _go_back() -> void:
	if not _snapshot:
		hero.free()
		add_caster(_abilities)
	heard = []
	check(_snapshot.restore().is_empty() if _snapshot else KarakuriWorld.load(hero, _saved))


func test_an_aim_goes_on_with_its_reticle() -> void:
	_in_both([aimed(Slash.new(), &"swing", {cooldown = 2.0})], _aim_goes_on)


func _aim_goes_on() -> void:
	caster.activate(&"swing")
	_keep()
	caster.aim_at(Vector3.LEFT)
	caster.confirm()
	run(1.0)
	_go_back()
	equal([reticles().size(), caster.get_cooldown(&"swing")], [1, 0.0])
	near(reticles()[0].position.x, 5.0)
	caster.confirm()
	run(0.6)
	expect_heard(["hit %s" % 5.0, "swing ended"])


func test_a_swing_goes_on_and_hits_once() -> void:
	for moment: Array in [[0.1, 1], [0.4, 0]]:
		_in_both([aimed(Slash.new(), &"swing", {cooldown = 2.0})], _swing_goes_on.bindv(moment))


func _swing_goes_on(seconds: float, hits: int) -> void:
	caster.activate(&"swing")
	caster.confirm()
	run(seconds)
	_keep()
	run(1.0)
	_go_back()
	near(puppet.get_time(), seconds)
	near(caster.get_cooldown(&"swing"), 2.0 - seconds)
	run(0.55 - seconds)
	equal([heard.size(), heard[-1], reticles().size()], [hits + 1, "swing ended", 0])


func test_saved_variables_and_a_wait_come_back() -> void:
	_in_both([named(Barrage.new(), &"barrage")], _barrage_goes_on)


func _barrage_goes_on() -> void:
	caster.activate(&"barrage")
	run(0.8)
	_keep()
	run(0.4)
	_go_back()
	caster.update(0.0)
	expect_heard(["restored 1 true"])
	run(0.65)
	expect_heard([])
	run(0.1)
	expect_heard(["barrage ended"])


func test_going_back_before_an_activation_abandons_it() -> void:
	_in_both([aimed(Slash.new(), &"swing", {adds = ["busy"]})], _never_began)


func _never_began() -> void:
	_keep()
	caster.activate(&"swing")
	_go_back()
	run(1.0)
	equal([heard, reticles().size(), caster.has_tag(&"busy")], [[], 0, false])


func test_a_targeters_saved_variables_come_back() -> void:
	var bolt := named(Point.new(), &"bolt")
	bolt.targeters = [targeter(KarakuriTargeter.SHAPE_CUSTOM, {}, Counter.new())]
	_in_both([bolt], _count_goes_on)


func _count_goes_on() -> void:
	caster.activate(&"bolt")
	tick(caster, 2)
	_keep()
	tick(caster, 5)
	_go_back()
	caster.confirm()
	expect_heard(["at %s" % Vector3(4, 0, 0), "bolt ended"])


func test_an_abilitys_tree_goes_on_with_its_script_tasks() -> void:
	var tree := KarakuriTreeAsset.from_text(COUNTING)
	_in_both([aimed(Spell.new(), &"bolt", {tree = tree})], _tree_goes_on)


func _tree_goes_on() -> void:
	caster.activate(&"bolt")
	_keep()
	caster.cancel_abilities()
	_go_back()
	equal(reticles().size(), 1)
	caster.confirm()
	tick(caster, 7)
	_keep()
	tick(caster, 20)
	_go_back()
	tick(caster, 3)
	expect_heard([])
	tick(caster, 1)
	expect_heard(["bolt ended"])


func test_an_ability_that_was_granted_later_comes_back() -> void:
	_in_both([], _grant_comes_back)


func _grant_comes_back() -> void:
	caster.grant(load("res://tests/files/bolt.tres"))
	caster.activate(&"bolt")
	_keep()
	caster.revoke(&"bolt")
	_go_back()
	caster.confirm()
	equal(hero.get_meta("damage"), 7)


func test_a_load_warns_of_an_ability_that_it_cannot_find() -> void:
	add_caster([named(Nap.new(), &"nap")]).activate(&"nap")
	var saved := KarakuriWorld.save(hero)
	add_caster([])
	expect_error('grant it "nap" first')
	check(KarakuriWorld.load(hero, saved))
	equal([caster.get_granted().size(), caster.is_active(&"nap")], [0, false])


func test_a_restore_copes_with_casters_that_were_freed_or_made_since() -> void:
	add_caster([aimed(Slash.new(), &"swing")]).activate(&"swing")
	var snapshot := KarakuriSnapshot.new()
	snapshot.take()
	hero.free()
	add_caster([aimed(Slash.new(), &"swing")]).activate(&"swing")
	heard = []
	check(caster in snapshot.restore())
	equal([heard, reticles().size(), caster.is_aiming()], [[], 0, false])
	check(caster.activate(&"swing") and caster.is_aiming())


func test_a_script_that_cannot_go_on_is_cancelled_and_never_runs_twice() -> void:
	expect_error("doze is cancelled, since its script has no _restored")
	_in_both([named(Nap.new(), &"doze")], _nap_is_cancelled)


func _nap_is_cancelled() -> void:
	caster.activate(&"doze")
	_keep()
	_go_back()
	equal(caster.is_active(&"doze"), false)
	expect_heard(["doze cancelled"])
