extends "suite.gd"
## The example: a model imported from glTF, with the C robot's animset.

const Main := preload("res://platform.gd")


func test_the_trace_of_states_and_cues_is_the_c_robots() -> void:
	var main: Main = load("res://platform.tscn").instantiate()
	main.reported.connect(func(line: String) -> void: note(" ".join(line.split(" ", false))))
	add_child(main)
	var start := main.robot.transform
	await main.went_round
	var from_c: Array = load("res://tests/c_robot.json").data
	check(from_c.size() > 40)
	equal(heard, from_c)
	near(main.robot.basis.z, start.basis.z)
	check(main.robot.position.distance_to(start.origin) < 0.5, "it is back where it began")


func test_the_bones_are_where_the_clips_say_and_the_clips_are_not_altered() -> void:
	var model: Node = load("res://model/robot.glb").instantiate()
	add_child(model)
	player = model.get_node("AnimationPlayer")
	var skeleton: Skeleton3D = model.find_child("Skeleton3D")
	var before := _contents_of_clips()
	var puppet := add_puppet("", player.get_path())
	puppet.animset = load("res://robot.animset.toml")
	var loop_modes: Array[int] = []
	for clip_name: String in ["walk", "idle", "turn"]:
		var clip := player.get_animation(clip_name)
		loop_modes.append(clip.loop_mode)
		puppet.loop(clip_name, 0.2)
		puppet.advance(clip.length + 0.3)
		for track in clip.get_track_count():
			if clip.track_get_type(track) == Animation.TYPE_ROTATION_3D:
				var bone := skeleton.find_bone(clip.track_get_path(track).get_subname(0))
				var has_turned := clip.loop_mode == Animation.LOOP_PINGPONG
				var time := clip.length - 0.3 if has_turned else 0.3
				var expected := clip.rotation_track_interpolate(track, time)
				near(skeleton.get_bone_pose_rotation(bone), expected)
	equal(loop_modes, [Animation.LOOP_NONE, Animation.LOOP_LINEAR, Animation.LOOP_PINGPONG])
	check(_contents_of_clips() == before, "the clips are as they were")


func _contents_of_clips() -> Array:
	var contents := []
	for clip_name in player.get_animation_list():
		var clip := player.get_animation(clip_name)
		for property in clip.get_property_list():
			contents.append(var_to_str(clip.get(property.name)))
	return contents
