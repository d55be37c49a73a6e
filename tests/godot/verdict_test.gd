extends "caster_suite.gd"
## Only `false` refuses, in every method of a script that gives a verdict.

var answer: Variant


class Silent:
	extends Spell

	@warning_ignore("untyped_declaration")
	func _can_activate():
		return suite.answer

	@warning_ignore("untyped_declaration")
	func _pay():
		suite.note("pay")
		return suite.answer

	@warning_ignore("untyped_declaration")
	func _activate():
		await wait_target()
		return suite.answer


class SilentTargeter:
	extends KarakuriTargeter

	func _aim() -> void:
		set_targets([{point = Vector3.ONE}])

	@warning_ignore("untyped_declaration")
	func _can_confirm():
		return actor.get_parent().answer


class Faulty:
	extends Spell

	func _pay() -> bool:
		return actor.no_such_method()


class Mute:
	extends KarakuriCondition

	@warning_ignore("untyped_declaration")
	func _test():
		return actor


func test_any_answer_but_false_agrees() -> void:
	var ability := named(Silent.new(), &"bolt")
	ability.targeters = [targeter(KarakuriTargeter.SHAPE_CUSTOM, {}, SilentTargeter.new())]
	add_caster([ability])
	for given: Variant in [null, true, 0, self]:
		answer = given
		check(caster.activate(&"bolt"))
		caster.confirm()
		expect_heard(["pay", "bolt ended"])
	answer = false
	equal(caster.get_refusal(&"bolt"), KarakuriCaster.REFUSAL_GAME)


func test_a_script_error_in_a_typed_method_refuses() -> void:
	if not OS.is_debug_build():
		return skip("a release build does not check scripts")
	add_caster([named(Faulty.new(), &"bolt", {cooldown = 1.0})])
	expect_error("no_such_method")
	caster.activate(&"bolt")
	equal(caster.get_cooldown(&"bolt"), 0.0)


func test_a_condition_that_gives_no_bool_is_named() -> void:
	KarakuriWorld.register_script("mute", Mute)
	expect_error("mute must return a bool")
	expect_state(add_tree(state("A", "", 'enter_if = "mute()"') + state("B")), &"B")
