extends "suite.gd"

const KNIGHT := "res://tests/files/knight.animset.toml"


func test_a_file_loads_with_the_files_that_it_names() -> void:
	var puppet := add_puppet()
	puppet.animset = load(KNIGHT)
	puppet.once_intent("act/attack/sword")
	puppet.advance(0.3)
	equal([puppet.get_cue_count(1), puppet.resolve_intent("sleep")], [1, &"idle"])


func test_other_json_is_left_to_the_engine() -> void:
	check(load("res://tests/files/base.animset.json") is KarakuriAnimset)
	check(load("res://tests/files/plain.json") is JSON)


func test_a_fault_is_reported_with_file_line_and_column_and_the_old_animset_stays() -> void:
	var puppet := add_puppet(BLEND)
	puppet.loop("move")
	puppet.animset = load("res://tests/files/misspelt.animset.toml")
	expect_error('misspelt.animset.toml:2:10: error[unknown-clip]: unknown clip "wlak"; did you')
	puppet.advance(0.5)
	near(body.position, ramp("idle", 0.5))


func test_the_file_wins_a_mismatch_and_it_warns_once_for_a_crowd() -> void:
	var animset := KarakuriAnimset.from_text("[clips]\nwalk = 0.5")
	expect_error('clip "walk" is 0.5 s long here and 1 s in the host')
	var character := add_model()
	for index in 3:
		var puppet := add_puppet()
		puppet.animset = animset
		puppet.loop("walk")
		puppet.advance(0.75)
		equal(puppet.get_time(), 0.25)
		character = Node3D.new()
		character.add_child(body.duplicate())
		player = player.duplicate()
		character.add_child(player)
		add_child(character)


func test_a_reloaded_file_reaches_the_running_puppet() -> void:
	var path := "user://reloaded.animset.toml"
	var puppet := add_puppet()
	for clip: String in ["walk", "wave"]:
		var file := FileAccess.open(path, FileAccess.WRITE)
		file.store_string('default_clip = "%s"' % clip)
		file.close()
		var animset := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_REPLACE)
		if puppet.animset == null:
			puppet.animset = animset
			puppet.loop_intent("rest")
		puppet.advance(0.25)
	DirAccess.remove_absolute(path)
	near(body.position, ramp("wave", 0.5))


func test_exported_lengths_and_markers_give_a_server_the_same_timing() -> void:
	add_model()
	player.get_animation("slash").length = 0.8
	player.get_animation("slash").call("add_marker", 'the "hit"', 0.3)
	var server := add_puppet(KarakuriAnimset.export_clips(player), ^"")
	server.cue.connect(func(_flag: int, id: StringName, _count: int) -> void: note(id))
	note_endings(server)
	server.once("slash")
	server.advance(0.3)
	expect_heard(['the "hit"'])
	server.advance(0.5)
	expect_heard(["1 finished"])
	expect_error("export_clips: Body is a Node3D")
	equal(KarakuriAnimset.export_clips(body), "")


func test_a_scene_loads_and_is_instantiated_on_threads() -> void:
	ResourceLoader.load_threaded_request("res://robot.tscn", "", true)
	var scene: PackedScene = ResourceLoader.load_threaded_get("res://robot.tscn")
	var thread := Thread.new()
	thread.start(scene.instantiate)
	var robot: Node = thread.wait_to_finish()
	add_child(robot)
	await frames(2)
	equal(robot.get_node("Puppet").get_clip(), &"idle")


func test_the_files_that_it_names_are_its_dependencies() -> void:
	var named := Array(ResourceLoader.get_dependencies(KNIGHT))
	equal(named, ["res://tests/files/base.animset.json", "res://tests/files/knight.cues.toml"])


func test_a_malformed_file_loads_and_is_refused_when_it_is_used() -> void:
	var path := "user://latin.animset.toml"
	var bytes := "[clips]\nidle = 2.0 # caf".to_utf8_buffer() + PackedByteArray([0xe9, 10])
	FileAccess.open(path, FileAccess.WRITE).store_buffer(bytes)
	var puppet := add_puppet()
	puppet.animset = load(path)
	expect_error("latin.animset.toml:2:")
	puppet.loop("walk")
	equal(puppet.get_clip(), &"walk")
	DirAccess.remove_absolute(path)


func test_a_file_with_a_byte_order_mark_loads_as_the_plain_file_does() -> void:
	var text := "[clips]\nidle = 2.0 # café\n"
	var files := {
		"user://utf8.animset.toml": PackedByteArray([0xef, 0xbb, 0xbf]) + text.to_utf8_buffer(),
		"user://utf16.animset.toml": PackedByteArray([0xff, 0xfe]) + text.to_utf16_buffer(),
	}
	for path: String in files:
		var file := FileAccess.open(path, FileAccess.WRITE)
		file.store_buffer(files[path])
		file.close()
		equal(load(path).text, text)
		DirAccess.remove_absolute(path)
