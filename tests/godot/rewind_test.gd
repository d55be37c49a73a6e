extends "tree_suite.gd"

signal bell

const FIXTURE := "res://tests/files/save_v1.tres"


class Keeper:
	extends KarakuriTask
	@export_storage var steps: Array[int] = []
	@export_storage var friend: Node

	func _enter() -> Status:
		friend = actor
		return Status.RUNNING

	func _tick(_delta: float) -> Status:
		steps.append(steps.size())
		set_var("steps", steps.size() if friend == actor else -1)
		return Status.RUNNING


class Sleeper:
	extends KarakuriTask

	func _enter() -> Status:
		actor.note("sleep")
		await actor.bell
		actor.note("wake")
		return Status.SUCCEEDED

	func _restored(was_awaiting: bool) -> Status:
		actor.note("restored %s" % was_awaiting)
		return await super(was_awaiting)


func _init() -> void:
	super()
	KarakuriWorld.register_script("keeper", Keeper)
	KarakuriWorld.register_script("sleeper", Sleeper)


## A level with one of each kind of node. `more` stands before the tree's own states.
func _add_level(more := "") -> Node:
	var level := add_model()
	var vars := '[vars]\nsteps = 0\nfoe = { type = "object" }\nmotto = ""\n'
	var tasks := '{ task = "keeper" }, { task = "wait", seconds = 1 }'
	add_tree(trial(tasks, vars + more), level).name = "Tree"
	add_puppet().name = "Puppet"
	var binder := KarakuriBinder.new()
	binder.name = "Binder"
	binder.reset(3)
	level.add_child(binder)
	var crowd := KarakuriCrowd.new()
	crowd.name = "Crowd"
	crowd.update_mode = KarakuriCrowd.UPDATE_MANUAL
	crowd.asset = KarakuriTreeAsset.from_text(state("A", "", ON_GO % "B") + state("B"))
	level.add_child(crowd)
	return level


func _play(level: Node, frame_count: int) -> void:
	for frame in frame_count:
		level.get_node("Tree").update(TICK)
		level.get_node("Binder").update(TICK)
		level.get_node("Crowd").update(TICK)
		level.get_node("Puppet").advance(TICK)


func _play_to_the_middle(level: Node) -> void:
	level.get_node("Tree").set_var("foe", body)
	level.get_node("Tree").set_var("motto", "never " + "again")
	level.get_node("Binder").request(2)
	level.get_node("Puppet").loop("walk")
	level.get_node("Crowd").count = 3
	level.get_node("Crowd").send(1, "go")
	_play(level, 30)


func _expect_the_middle(level: Node) -> void:
	var tree: KarakuriTree = level.get_node("Tree")
	var crowd: KarakuriCrowd = level.get_node("Crowd")
	equal([tree.get_var("foe"), level.get_node("Binder").get_state()], [body, 2])
	equal([crowd.count, crowd.get_agents_in("B")], [3, PackedInt32Array([1])])
	near(body.position, ramp("walk", 0.5))
	equal(tree.get_var("motto"), &"never again")
	_play(level, 29)
	equal([tree.get_state(), tree.get_var("steps")], [&"Try", 59])
	_play(level, 1)
	expect_state(tree, &"Good")


## A new process reads the fixture first, so its names and objects come from the bytes alone.
func test_a_save_of_version_1_loads() -> void:
	var level := _add_level()
	check(KarakuriWorld.load(level, load(FIXTURE).get_meta("bytes")))
	_expect_the_middle(level)


func test_a_snapshot_takes_every_kind_of_node_back() -> void:
	var level := _add_level()
	_play_to_the_middle(level)
	var snapshot := KarakuriSnapshot.new()
	snapshot.take()
	for count: int in [1, 9]:
		level.get_node("Binder").request(1)
		level.get_node("Puppet").once("slash")
		level.get_node("Crowd").count = count
		_play(level, 45)
		equal(snapshot.restore(), [])
		_expect_the_middle(level)


func test_a_save_loads_into_a_new_level_whose_file_has_changed() -> void:
	var level := _add_level()
	_play_to_the_middle(level)
	var bytes := KarakuriWorld.save(level)
	level.free()
	level = _add_level(state("First", "", "enabled = false"))
	check(KarakuriWorld.load(level, bytes))
	_expect_the_middle(level)


func test_bad_bytes_are_refused_and_change_nothing() -> void:
	var level := _add_level()
	var bytes := KarakuriWorld.save(level)
	_play_to_the_middle(level)
	var flipped := bytes.duplicate()
	flipped[60] ^= 1
	var newer := bytes.duplicate()
	newer[4] = 2
	for bad: Array in [
		[PackedByteArray(), "not a save"],
		[bytes.slice(0, 24), "cut short"],
		[bytes.slice(0, -1), "cut short"],
		[flipped, "corrupt"],
		[newer, "has version 2"],
	]:
		expect_error(bad[1])
		check(not KarakuriWorld.load(level, bad[0]))
	_expect_the_middle(level)


func test_a_restore_abandons_an_await_and_says_so() -> void:
	var tree := add_tree(trial('{ task = "sleeper" }'))
	var snapshot := KarakuriSnapshot.new()
	snapshot.take()
	var bytes := KarakuriWorld.save(self)
	expect_heard(["sleep"])
	for restore: Callable in [snapshot.restore, KarakuriWorld.load.bind(self, bytes)]:
		restore.call()
		restore.call()
		expect_heard([])
		tick(tree)
		restore.call()
		tick(tree)
		bell.emit()
		tick(tree)
		expect_heard(["restored true", "sleep", "restored true", "sleep", "wake"])
		expect_state(tree, &"Good")


func test_a_restored_task_hears_its_signal() -> void:
	var tree := add_tree(trial('{ task = "wait_signal", signal = "bell" }'))
	var snapshot := KarakuriSnapshot.new()
	snapshot.take()
	for turn in 2:
		bell.emit()
		tick(tree)
		expect_state(tree, &"Good")
		snapshot.restore()


func test_freed_nodes_stay_away_and_newer_ones_are_named() -> void:
	var old := _add_level()
	add_tree(noted("Old")).name = "Old"
	old.get_node("Binder").bind_exit(0, note.bind("exit binder"))
	old.get_node("Crowd").count = 2
	_play(old, 1)
	var snapshot := KarakuriSnapshot.new()
	snapshot.take()
	old.free()
	get_node("Old").free()
	var level := _add_level()
	_play_to_the_middle(level)
	expect_heard(["enter Old", "exit binder", "exit Old"])
	equal(snapshot.restore().size(), 4)
	_play(level, 1)
	equal([level.get_node("Tree").get_var("steps"), level.get_node("Puppet").get_clip()], [1, &""])
	await frames(2)
	expect_heard([])


func test_a_restore_keeps_an_edit_and_the_scene_trees_pause() -> void:
	var tree := add_tree(state("A"))
	tree.update_mode = KarakuriTree.UPDATE_PHYSICS
	var snapshot := KarakuriSnapshot.new()
	snapshot.take()
	tree.asset.text = state("A", "", ON_GO % "B") + state("B")
	await frames(1)
	get_tree().paused = true
	snapshot.restore()
	tree.send("go")
	await frames(2)
	expect_state(tree, &"A")
	tick(tree)
	expect_state(tree, &"B")


func test_they_are_refused_in_a_callback() -> void:
	var snapshot := KarakuriSnapshot.new()
	expect_error("nothing has been taken yet")
	snapshot.restore()
	var tree := new_tree(state("A"))
	tree.state_entered.connect(snapshot.take.unbind(1))
	expect_error("take: called from a callback")
	add_child(tree)
	tree.start()
