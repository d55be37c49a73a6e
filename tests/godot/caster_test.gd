extends "caster_suite.gd"
## The caster as a node: its rules, signals, time, input and end.


class Costly:
	extends Point
	@export var cost := 3

	func _can_activate() -> bool:
		return actor.get_meta("mana") >= cost

	func _pay() -> bool:
		actor.set_meta("mana", actor.get_meta("mana") - cost)
		return actor.get_meta("mana") >= 0


## Frees the whole character in one of its callbacks.
class Doomed:
	extends Point
	@export var moment := ""

	func _can_activate() -> bool:
		return suite.free_at(moment == "can_activate")

	func _pay() -> bool:
		return suite.free_at(moment == "pay")

	func _ended(was_cancelled: bool) -> void:
		super(was_cancelled)
		suite.free_at(moment == "ended")


class DoomedSight:
	extends KarakuriTargeter
	@export var moment := ""

	func _start() -> void:
		Engine.get_meta("suite").free_at(moment == "start")

	func _aim() -> void:
		Engine.get_meta("suite").free_at(moment == "aim")

	func _can_confirm() -> bool:
		return Engine.get_meta("suite").free_at(moment == "can_confirm")

	func _stop() -> void:
		Engine.get_meta("suite").free_at(moment == "stop")


class Delegating:
	extends Spell

	func _activate() -> bool:
		wait(0.1).connect(suite.puppet.stop_once.unbind(1))
		return await wait(0.2)


class Fatal:
	extends Spell
	@export var method := &"free"
	@export var waits := false

	func _activate() -> bool:
		if waits:
			await wait(0.1)
		caster.call(method)
		await wait(0.1)
		suite.note("resumed")
		return true


func test_signals_tell_an_abilitys_story() -> void:
	add_caster([aimed(Point.new(), &"bolt", {cooldown = 2.0})])
	for title: String in ["ability_activated", "aim_started", "aim_ended"]:
		caster.connect(title, func(_it: Variant) -> void: note(title))
	caster.ability_committed.connect(
		func(ability: StringName, targets: Array[Dictionary]) -> void:
			note("%s commits %s" % [ability, targets[0].point])
	)
	caster.ability_ended.connect(
		func(ability: StringName, was_cancelled: bool) -> void: note(str(ability, was_cancelled))
	)
	check(caster.activate(&"bolt") and caster.is_aiming() and caster.is_active(&"bolt"))
	expect_heard(["ability_activated", "aim_started"])
	var title := "KarakuriCaster %s: 1 active" % caster.get_path()
	equal(caster.describe(), title + "\nbolt: active\n  wait_target\n")
	check(caster.confirm())
	var spot := Vector3(5, 0, 0)
	expect_heard(["bolt commits %s" % spot, "aim_ended", "at %s" % spot, "bolt ended", "boltfalse"])
	run(0.5)
	near(caster.get_cooldown(&"bolt"), 1.5)


func test_a_refusal_says_why() -> void:
	var rules := {needs = ["armed"], blocked_by = ["state"], adds = ["busy"], cooldown = 1.0}
	add_caster([named(Nap.new(), &"nap", rules), aimed(Point.new(), &"bolt")])
	note_refusals()
	check(not caster.activate(&"fly"))
	expect_heard(["fly refused %d" % KarakuriCaster.REFUSAL_NOT_GRANTED])
	equal(caster.get_refusal(&"nap"), KarakuriCaster.REFUSAL_MISSING_TAG)
	caster.add_tag(&"armed")
	caster.add_tag(&"state.stunned")
	equal(caster.get_refusal(&"nap"), KarakuriCaster.REFUSAL_BLOCKED_TAG)
	caster.remove_tag(&"state.stunned")
	caster.activate(&"bolt")
	equal(caster.get_refusal(&"nap", KarakuriCaster.SOURCE_PLAYER), KarakuriCaster.REFUSAL_AIMING)
	check(caster.activate(&"nap") and caster.has_tag(&"busy"))
	equal(caster.get_refusal(&"nap"), KarakuriCaster.REFUSAL_ACTIVE)
	caster.cancel_abilities()
	equal(caster.get_refusal(&"nap"), KarakuriCaster.REFUSAL_COOLDOWN)
	caster.set_cooldown(&"nap", 0.0)
	equal(caster.get_refusal(&"nap"), KarakuriCaster.REFUSAL_NONE)


func test_one_ability_cancels_another_by_its_tag() -> void:
	var stun := named(KarakuriAbility.new(), &"stun", {cancels = ["magic"]})
	add_caster([named(Nap.new(), &"nap", {tags = ["magic.slow"]}), stun])
	caster.activate(&"nap")
	caster.activate(&"stun")
	expect_heard(["nap cancelled"])
	check(not caster.is_active(&"stun"))


func test_a_cancelled_aim_costs_nothing() -> void:
	add_caster([aimed(Costly.new(), &"bolt", {cooldown = 1.0})])
	note_refusals()
	hero.set_meta("mana", 2)
	equal(caster.get_refusal(&"bolt"), KarakuriCaster.REFUSAL_GAME)
	hero.set_meta("mana", 4)
	caster.activate(&"bolt")
	caster.cancel()
	check(not caster.confirm())
	expect_heard(["bolt cancelled"])
	equal([hero.get_meta("mana"), caster.get_cooldown(&"bolt")], [4, 0.0])
	caster.activate(&"bolt")
	hero.set_meta("mana", 1)
	caster.confirm()
	expect_heard(["bolt cancelled", "bolt refused %d" % KarakuriCaster.REFUSAL_COMMIT])


func test_an_ability_with_no_body_only_aims() -> void:
	add_caster([aimed(KarakuriAbility.new(), &"mark")])
	caster.ability_committed.connect(
		func(_n: StringName, all: Array) -> void: note(str(all.size()))
	)
	caster.activate(&"mark")
	caster.cancel()
	check(caster.activate(&"mark") and caster.confirm() and not caster.is_active(&"mark"))
	expect_heard(["1"])


func test_abilities_are_granted_and_revoked() -> void:
	add_caster([named(Nap.new(), &"nap")])
	caster.grant(load("res://tests/files/bolt.tres"))
	equal(caster.get_granted(), [&"nap", &"bolt"] as Array[StringName])
	caster.activate(&"nap")
	caster.revoke(&"nap")
	expect_heard(["nap cancelled"])
	caster.abilities = [named(Nap.new(), &"doze")]
	equal(caster.get_granted(), [&"doze"] as Array[StringName])


func test_it_follows_pause_time_scale_and_its_mode() -> void:
	add_caster([named(KarakuriAbility.new(), &"dash", {cooldown = 10.0})])
	caster.activate(&"dash")
	await frames(6)
	near(caster.get_cooldown(&"dash"), 10.0)
	for mode: int in [KarakuriCaster.UPDATE_PHYSICS, KarakuriCaster.UPDATE_IDLE]:
		caster.update_mode = mode
		for setting: Array in [
			[1.0, 1.0, false], [0.5, 1.0, false], [1.0, 2.0, false], [1.0, 1.0, true]
		]:
			Engine.time_scale = setting[0]
			caster.time_scale = setting[1]
			get_tree().paused = setting[2]
			await frames(2)
			var before := caster.get_cooldown(&"dash")
			await frames(6)
			var passed: float = 0.0 if setting[2] else 0.1 * setting[0] * setting[1]
			near(before - caster.get_cooldown(&"dash"), passed)


func test_input_actions_activate_confirm_and_cancel() -> void:
	var bolt := aimed(Point.new(), &"bolt", {action = &"ui_accept"})
	add_caster([bolt, aimed(Point.new(), &"beam", {action = &"ui_home"})])
	await frames(1)
	press(&"ui_accept")
	check(not caster.is_aiming(), "deafness by default")
	caster.follows_input = true
	press(&"ui_accept")
	press(&"ui_home")
	expect_heard(["bolt cancelled"])
	press(&"ui_cancel")
	expect_heard(["beam cancelled"])
	press(&"ui_accept")
	get_tree().paused = true
	press(&"ui_accept")
	expect_heard([])
	get_tree().paused = false
	press(&"ui_accept")
	expect_heard(["at %s" % Vector3(5, 0, 0), "bolt ended"])
	check(not caster.is_aiming())


func test_freeing_it_while_it_aims_delivers_nothing() -> void:
	for method: StringName in [&"free", &"queue_free"]:
		add_caster([aimed(Point.new(), &"bolt")])
		caster.aim_ended.connect(func(_it: KarakuriTargeter) -> void: note("hidden"))
		caster.activate(&"bolt")
		var reticle := reticles()[0]
		hero.call(method)
		await frames(1)
		expect_heard(["hidden", "bolt cancelled"])
		check(not is_instance_valid(reticle))


func test_moving_it_to_another_parent_keeps_its_aim() -> void:
	add_caster([aimed(Point.new(), &"bolt")]).puppet = ^""
	caster.activate(&"bolt")
	var mount := Node3D.new()
	mount.position = Vector3(-2, 0, 0)
	add_child(mount)
	caster.reparent(mount)
	expect_heard([])
	caster.confirm()
	expect_heard(["at %s" % Vector3(3, 0, 0), "bolt ended"])


func test_an_ability_may_free_its_own_caster() -> void:
	for waits: bool in [false, true]:
		for method: StringName in [&"free", &"queue_free"]:
			var fatal := named(Fatal.new(), &"last", {method = method, waits = waits})
			add_caster([fatal]).update_mode = KarakuriCaster.UPDATE_PHYSICS
			var ended := []
			caster.tree_exited.connect(func() -> void: ended.append(true))
			caster.activate(&"last")
			await frames(20)
			equal([is_instance_valid(caster), ended.size()], [false, 1])
			expect_heard(["last cancelled"])


func free_at(is_time: bool) -> bool:
	if is_time and is_instance_valid(hero):
		hero.free()
	return true


func test_any_callback_or_signal_may_free_the_character() -> void:
	var signals := {ability_activated = 1, aim_started = 1, aim_changed = 3, ability_committed = 2}
	signals.merge({aim_ended = 1, ability_ended = 2})
	var callbacks := ["can_activate", "start", "aim", "can_confirm", "pay", "stop", "ended"]
	for moment: String in callbacks + signals.keys():
		var bolt := named(Doomed.new(), &"bolt", {moment = moment, action = &"ui_accept"})
		var settings := {moment = moment, reticle = RING}
		bolt.targeters = [targeter(KarakuriTargeter.SHAPE_LINE, settings, DoomedSight.new())]
		add_caster([bolt]).follows_input = true
		if moment in signals:
			caster.connect(moment, free_at.bind(true).unbind(signals[moment]))
		await frames(1)
		press(&"ui_accept")
		press(&"ui_accept")
		await frames(1)
		var ends := heard.filter(func(it: String) -> bool: return it.begins_with("bolt")).size()
		var has_begun := moment not in ["can_activate", "ability_activated"]
		equal([moment, is_instance_valid(caster), ends], [moment, false, int(has_begun)])
		heard = []


func test_a_handler_can_activate_revoke_or_free() -> void:
	add_caster([named(Nap.new(), &"nap")])
	caster.ability_ended.connect(caster.activate.unbind(1), CONNECT_ONE_SHOT)
	caster.activate(&"nap")
	run(0.6)
	check(caster.is_active(&"nap"))
	caster.ability_ended.connect(caster.revoke.unbind(1))
	run(0.5)
	expect_heard(["nap ended", "nap ended"])
	caster.grant(aimed(Point.new(), &"bolt"))
	caster.aim_started.connect(hero.queue_free.unbind(1))
	caster.activate(&"bolt")
	await frames(1)
	expect_heard(["bolt cancelled"])


func test_bad_input_is_refused_and_changes_nothing() -> void:
	add_caster([aimed(Point.new(), &"bolt")])
	var twins := aimed(Point.new(), &"twins")
	twins.targeters.append(KarakuriTargeter.new())
	var far := named(Point.new(), &"far", {})
	far.targeters = [targeter(KarakuriTargeter.SHAPE_LINE, {range = -2.0})]
	for attempt: Array in [
		[caster.grant.bind(null), "null"],
		[caster.grant.bind(KarakuriAbility.new()), "needs a name"],
		[caster.grant.bind(twins), "two targeters"],
		[caster.grant.bind(far), "range is -2"],
		[caster.grant.bind(named(Nap.new(), &"odd", {adds = ["a..b"]})), "is not a tag"],
		[caster.activate.bind(&"bolt", 9), "source is 9"],
		[caster.aim_at.bind("there"), "no vector"],
		[caster.aim_at.bind(Vector3.INF), "finite"],
		[caster.aim_along.bind(Vector3.ZERO, Vector3.ZERO), "direction is zero"],
		[caster.set_cooldown.bind(&"fly", 1.0), '"fly"'],
		[caster.report_overlap.bind(null), "null"],
		[caster.set.bind("aim_mode", 7), "none of its constants"],
		[caster.abilities[0].wait.bind(1.0), "only its own script"],
	]:
		expect_error(attempt[1])
		attempt[0].call()
	equal(caster.get_granted(), [&"bolt"] as Array[StringName])
	equal(caster.get_aim(), {"point": Vector3.RIGHT})


func test_a_scene_with_abilities_loads_and_is_made_on_a_thread() -> void:
	var path := "res://tests/files/mage.tscn"
	ResourceLoader.load_threaded_request(path)
	var scene: PackedScene = ResourceLoader.load_threaded_get(path)
	var thread := Thread.new()
	thread.start(scene.instantiate)
	var mage: Node = thread.wait_to_finish()
	add_child(mage)
	caster = mage.get_node("Caster")
	check(caster.activate(&"bolt") and caster.confirm())
	equal(mage.get_meta("damage"), 7)
	expect_error("main thread")
	thread.start(caster.is_aiming)
	thread.wait_to_finish()


func test_a_networked_caster_works_in_a_game_with_no_peers() -> void:
	add_caster([aimed(Point.new(), &"bolt")]).networked = true
	check(caster.has_authority() and caster.activate(&"bolt") and caster.confirm())
	expect_heard(["at %s" % Vector3(5, 0, 0), "bolt ended"])


func test_a_dead_callable_on_a_tasks_signal_is_left_alone() -> void:
	add_caster([named(Delegating.new(), &"later")]).activate(&"later")
	puppet.free()
	for frame in 20:
		caster.update(TICK)
	expect_heard(["later ended"])


func test_a_misspelt_ability_is_named_once_and_the_list_cannot_change_unnoticed() -> void:
	add_caster([named(Nap.new(), &"slumber")])
	expect_error('has no ability "slumbre"; did you mean "slumber"?')
	equal([caster.activate(&"slumbre"), caster.is_active(&"slumbre")], [false, false])
	equal(caster.get_refusal(&"not_learnt_yet"), KarakuriCaster.REFUSAL_NOT_GRANTED)
	equal(caster.is_active(&"slumber2"), false)
	check(caster.abilities.is_read_only())
	caster.abilities += [named(Nap.new(), &"doze")] as Array[KarakuriAbility]
	equal(caster.get_granted(), [&"slumber", &"doze"])


func test_a_changed_resource_counts_from_its_next_activation() -> void:
	var nap := named(Nap.new(), &"nap", {cooldown = 9.0, blocked_by = ["wet"]})
	add_caster([nap]).add_tag(&"wet")
	check(not caster.activate(&"nap"))
	nap.blocked_by = []
	nap.cooldown = 2.0
	check(caster.activate(&"nap"))
	equal(caster.get_cooldown(&"nap"), 2.0)
