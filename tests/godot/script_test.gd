extends "tree_suite.gd"

signal bell

var hunger := 0.0
var seen: Array = []


class Inputs:
	extends KarakuriTask
	enum Mood { CALM, VERY_ANGRY = 5 }
	@export var mood := Mood.CALM
	@export var label := "none"
	@export var path := ^""
	@export var place := Vector2.ONE
	@export var numbers: Array[int] = []
	@export_custom(PROPERTY_HINT_NONE, "") var foe: Node
	@export var level := 0.0

	func _tick(_delta: float) -> Status:
		actor.seen = [mood, label, path, place, numbers, foe, level]
		return Status.RUNNING


class Dressed:
	extends KarakuriTask
	@export var glow := Color.YELLOW
	@export var cell := Vector2i.ONE
	@export var animset: Resource

	func _enter() -> Status:
		actor.seen = [glow, cell, animset, get_param("level")]
		return Status.RUNNING


class Counter:
	extends KarakuriTask
	const OUTPUTS: Array[StringName] = [&"enters"]
	var enters := 0

	func _enter() -> Status:
		enters += 1
		return Status.SUCCEEDED


class Patient:
	extends KarakuriTask
	const OUTPUTS: Array[StringName] = [&"rings"]
	var rings := 0

	func _enter() -> Status:
		await _ring()
		await _ring()
		return Status.SUCCEEDED

	func _tick(_delta: float) -> Status:
		actor.note("tick")
		return Status.RUNNING

	func _ring() -> void:
		await actor.bell
		rings += 1
		actor.note("ring")


class Listener:
	extends KarakuriTask

	func _enter() -> Status:
		actor.seen = [self]
		return Status.RUNNING


class Broken:
	extends KarakuriTask
	@export var when := ""

	func _enter() -> Status:
		if when == "later":
			await actor.bell
		if when in ["enter", "later"]:
			actor.no_such_method()
		return Status.RUNNING

	func _tick(_delta: float) -> Status:
		actor.no_such_method()
		return Status.RUNNING


class Above:
	extends KarakuriCondition
	@export var limit := 0.5

	func _test() -> bool:
		if limit < 0.0:
			send("side.effect")
		return actor.hunger > limit


class Hunger:
	extends KarakuriConsideration

	func _score() -> float:
		return actor.hunger


class Clock:
	extends KarakuriEvaluator
	const OUTPUTS: Array[StringName] = [&"age"]
	var age := 0.0

	func _start() -> void:
		actor.note("start")

	func _tick(delta: float) -> void:
		age += delta

	func _stop() -> void:
		actor.note("stop")


func _init() -> void:
	super()
	var scripts: Dictionary = get_script().get_script_constant_map()
	for title: String in scripts:
		KarakuriWorld.register_script(title.to_snake_case(), scripts[title])


func test_a_class_name_is_all_that_a_task_needs() -> void:
	var tree := add_tree(trial('{ task = "count_down", ticks = 5 }'))
	for turn in 2:
		tick(tree, 4)
		expect_state(tree, &"Try")
		tick(tree)
		expect_state(tree, &"Good")
		tree.restart()


func test_exported_variables_are_inputs() -> void:
	var given := 'mood = "very_angry", label = "x", path = "A/B", place = [2, 3], numbers = [4]'
	var bound := 'foe = { bind = "actor" }, level = { bind = "actor.hunger" }'
	var tree := add_tree(state("A", '{ task = "inputs", %s, %s }' % [given, bound]))
	hunger = 0.5
	tick(tree)
	equal(seen, [5, "x", ^"A/B", Vector2(2, 3), [4], self, 0.5])
	tick(add_tree(state("A", '{ task = "inputs" }')))
	equal(seen, [0, "none", ^"", Vector2.ONE, [], null, 0.0])
	expect_error('did you mean "level"')
	equal(add_tree(state("A", '{ task = "inputs", levle = 1 }')).get_status(), 0)


func test_each_character_has_an_object_for_each_use() -> void:
	var count := '{ task = "counter", counts = false, outputs = { enters = "vars.%s" } }'
	var text := "[vars]\na = 0\nb = 0\n" + state("A", count % "a", ON_GO % "B")
	var first := add_tree(text + state("B", count % "b", ON_GO % "A"))
	var second := new_tree("")
	second.asset = first.asset
	add_child(second)
	second.start()
	for turn in 2:
		first.send("go")
		tick(first)
	equal([first.get_var("a"), first.get_var("b"), second.get_var("a")], [2, 1, 1])


func test_a_task_may_await_and_does_not_tick_meanwhile() -> void:
	var task := '{ task = "patient", outputs = { rings = "vars.rings" } }'
	var tree := add_tree(trial(task, "[vars]\nrings = 0"))
	for ring in 2:
		expect_state(tree, &"Try")
		bell.emit()
		tick(tree)
	equal([tree.get_state(), tree.get_var("rings")], [&"Good", 2])
	expect_heard(["ring", "ring"])


func test_an_await_does_not_outlive_its_state_or_its_tree() -> void:
	var tree := add_tree(trial('{ task = "patient" }'))
	tree.restart()
	bell.emit()
	bell.emit()
	expect_heard(["ring", "ring"])
	tree.restart()
	tick(tree)
	expect_state(tree, &"Try")
	tree.free()
	bell.emit()
	expect_heard([])


func test_a_task_acts_from_outside_only_while_its_state_is_active() -> void:
	var tree := add_tree(trial('{ task = "listener" }', "[vars]\nn = 0"))
	var task: KarakuriTask = seen[0]
	task.set_var("n", 1)
	task.finish(false)
	tick(tree)
	task.set_var("n", 2)
	task.request("Good")
	tick(tree)
	equal([tree.get_state(), task.get_var("n")], [&"Bad", 1])
	tree.free()
	task.finish()


func test_a_script_error_fails_its_task_and_the_tree_goes_on() -> void:
	if not OS.is_debug_build():
		return skip("a release build does not check scripts")
	for when: String in ["enter", "tick", "later"]:
		expect_error("no_such_method")
		expect_error("broken: it returned no Status, so it fails")
		var tree := add_tree(trial('{ task = "broken", when = "%s" }' % when))
		bell.emit()
		tick(tree)
		expect_state(tree, &"Bad")


func test_conditions_and_considerations_choose_states() -> void:
	var tree := add_tree(
		(
			'[root]\nselect = "utility"\n'
			+ state("Rest", "", "score = 0.4")
			+ state("Eat", "", 'score = "hunger()"')
			+ state("Hunt", "", 'score = 2\nenter_if = "above(limit = 0.8)"')
		)
	)
	for step: Array in [[0.1, &"Rest"], [0.6, &"Eat"], [0.9, &"Hunt"]]:
		hunger = step[0]
		tree.restart()
		expect_state(tree, step[1])
	expect_error("above: a test or a score may only read")
	add_tree(state("A", "", 'enter_if = "above(-1)"'))


func test_an_evaluator_publishes_its_outputs() -> void:
	var when := 'transitions = [{ on = "tick", if = "clock.age > 0.51", to = "@succeeded" }]'
	var tree := add_tree('evaluators = [{ evaluator = "clock" }]\n' + state("A", "", when))
	tick(tree, 30)
	expect_heard(["start"])
	tick(tree)
	expect_heard(["stop"])


func test_a_script_of_another_kind_is_refused() -> void:
	expect_error("it must extend KarakuriTask")
	KarakuriWorld.register_script("suite", get_script())
	expect_error("cannot be a name")
	KarakuriWorld.register_script("two words", Hunger)


func test_a_file_gives_colours_cells_and_resources() -> void:
	var path := "res://robot.animset.toml"
	var given := ', glow = "#ff0000", cell = [2, 3], animset = "%s"' % path
	var text := "[params]\nlevel = 4\n" + state("A", '{ task = "dressed"%s }')
	add_tree(text % "")
	equal(seen, [Color.YELLOW, Vector2i.ONE, null, 4])
	add_tree(text % given)
	equal(seen, [Color.RED, Vector2i(2, 3), load(path), 4])
	expect_error('glow: "plaid" is no colour')
	add_tree(text % ', glow = "plaid"')
	expect_error('animset: "res://nothing.tres" is not the path of a resource')
	add_tree(text % ', animset = "res://nothing.tres"')
