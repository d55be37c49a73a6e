extends "suite.gd"
## Overlays, markers, root motion and second puppets, with poses that can be worked out by hand.

const UPPER := '[overlays]\nupper = { bones = ["Arms"] }\n'

var _arms: Node3D


## Gives each ramp a copy of its track for the node Arms.
func add_arms() -> void:
	var model := add_model()
	_arms = Node3D.new()
	_arms.name = "Arms"
	model.add_child(_arms)
	for clip_name: String in RAMPS:
		var clip := player.get_animation(clip_name)
		clip.copy_track(0, clip)
		clip.track_set_path(1, "Arms")


func add_steps(clip_name: String, path: NodePath, keys: Dictionary) -> void:
	var clip := player.get_animation(clip_name)
	var track := add_track(clip, Animation.TYPE_VALUE, path, keys)
	clip.value_track_set_update_mode(track, Animation.UPDATE_DISCRETE)


func test_the_arms_swing_and_rejoin_the_legs_with_a_plain_player() -> void:
	add_arms()
	var puppet := add_puppet(UPPER + cue("slash", 0.2, 7))
	puppet.cue.connect(
		func(_flag: int, _name: StringName, _count: int) -> void: note(puppet.get_signal_overlay())
	)
	puppet.loop("idle")
	puppet.once("slash", 0.4, 0.2, 1.0, 0.0, false, "upper")
	puppet.advance(0.3)
	near(body.position, ramp("idle", 0.3))
	near(_arms.position, ramp("idle", 0.3).lerp(ramp("slash", 0.3), 0.75))
	equal(
		[puppet.get_clip(), puppet.get_clip("upper"), puppet.get_pose()[1].overlay],
		[&"idle", &"slash", &"upper"]
	)
	puppet.advance(0.5)
	near(_arms.position, ramp("idle", 0.8))
	expect_heard(["upper"])


func test_an_overlay_works_inside_the_users_tree() -> void:
	add_arms()
	var graph := AnimationNodeBlendTree.new()
	graph.add_node("Act", AnimationNodeAnimation.new())
	graph.connect_node("output", 0, "Act")
	var tree := add_tree(graph)
	var puppet := add_tree_puppet(UPPER)
	puppet.loop("idle")
	puppet.loop("walk", 0.0, 1.0, 0.0, false, "upper")
	puppet.set_overlay_weight("upper", 0.25)
	puppet.advance(0.5)
	tree.advance(0.1)
	near(body.position, ramp("idle", 0.5))
	near(_arms.position, ramp("idle", 0.5).lerp(ramp("walk", 0.5), 0.25))


func test_the_body_shows_through_where_an_overlays_clip_has_no_track() -> void:
	add_arms()
	player.get_animation("slash").remove_track(0)
	var puppet := add_puppet("[overlays]\nall = {}")
	puppet.loop("idle")
	puppet.once("slash", 0.0, 0.0, 1.0, 0.0, false, "all")
	puppet.advance(0.25)
	near(body.position, ramp("idle", 0.25))
	near(_arms.position, ramp("slash", 0.25))


func test_an_overlay_sets_the_stepped_tracks_in_its_mask_while_it_plays() -> void:
	add_arms()
	add_steps("idle", "Arms:editor_description", {0.0: "hangs", 0.25: "sways"})
	add_steps("slash", "Arms:editor_description", {0.0: "cuts"})
	add_steps("slash", "Body:editor_description", {0.0: "kneels"})
	var puppet := add_puppet(UPPER)
	puppet.loop("idle")
	puppet.once("slash", 0.0, 0.0, 1.0, 0.0, false, "upper")
	for expected: String in ["cuts", "cuts", "sways"]:
		puppet.advance(0.2)
		equal([_arms.editor_description, body.editor_description], [expected, ""])


func test_a_bone_that_no_track_has_is_named() -> void:
	add_arms()
	expect_error('the overlay "upper" names "Arm", but no clip has a track')
	add_puppet(UPPER.replace("Arms", "Arm"))


func test_a_key_on_a_one_shots_last_frame_is_applied_before_its_signal_and_off_screen() -> void:
	add_model()
	add_steps("slash", "Body:visible", {0.1: false, 0.5: true})
	var puppet := add_puppet()
	puppet.shot_ended.connect(func(_id: int, _finished: bool) -> void: note(str(body.visible)))
	puppet.loop("idle")
	for on_screen: bool in [true, false]:
		puppet.once("slash")
		puppet.advance(0.2)
		equal(body.visible, false)
		puppet.on_screen = on_screen
		puppet.advance(0.4)
		expect_heard(["true"])


func test_a_ping_pong_loop_applies_each_key_that_it_passes_at_a_turn() -> void:
	add_model()
	add_steps("wave", "Body:editor_description", {0.0: "start", 0.5: "middle", 1.0: "end"})
	var key := {"method": &"note", "args": ["late"]}
	add_track(player.get_animation("wave"), Animation.TYPE_METHOD, "..", {0.9: key})
	player.callback_mode_method = AnimationMixer.ANIMATION_CALLBACK_MODE_METHOD_IMMEDIATE
	var puppet := add_puppet()
	puppet.loop("wave")
	for expected: String in ["start", "middle", "end", "middle", "start", "start", "middle"]:
		puppet.advance(0.405)
		equal(body.editor_description, expected)
	expect_heard(["late", "late"])


func test_markers_are_cues_unless_the_animset_places_them() -> void:
	add_model()
	player.get_animation("walk").add_marker("left", 0.25)
	player.get_animation("walk").add_marker("right", 0.5)
	var puppet := add_puppet(cue("walk", 0.75, 3, 'name = "right"'))
	puppet.cue.connect(
		func(flag: int, title: StringName, _count: int) -> void: note("%s %d" % [title, flag])
	)
	puppet.loop("walk")
	puppet.advance(1.0)
	expect_heard(["left 0", "right 3"])


func test_local_root_motion_follows_a_turning_clip_through_any_hitch() -> void:
	add_model()
	var clip := Animation.new()
	var places := {}
	var turns := {}
	for key in 33:
		var angle := key / 32.0 * PI / 2
		places[key / 32.0] = Vector3(1 - cos(angle), 0, sin(angle))
		turns[key / 32.0] = Quaternion(Vector3.UP, angle)
	add_track(clip, Animation.TYPE_POSITION_3D, "Body", places)
	add_track(clip, Animation.TYPE_ROTATION_3D, "Body", turns)
	player.get_animation_library("").add_animation("curve", clip)
	player.root_motion_track = "Body"
	player.root_motion_local = true
	var puppet := add_puppet()
	var walker := Transform3D()
	for lap: Array in [
		[1.0, 0.125, 8, Vector3(1, 0, 1)],
		[1.0, 5.0, 1, Vector3(2, 0, 0)],
		[-1.0, 0.5, 4, Vector3.ZERO]
	]:
		puppet.loop("curve", 0.0, lap[0])
		for step: int in lap[2]:
			puppet.advance(lap[1])
			walker.basis *= Basis(puppet.get_root_motion_rotation())
			walker.origin += walker.basis * puppet.get_root_motion_position()
		near(walker.origin, lap[3])


func test_a_tree_names_a_second_puppet_by_its_name_or_its_path() -> void:
	var legs := add_puppet()
	var face := add_puppet("[clips]\nblink = 1", ^"")
	face.name = "Face"
	for puppet: String in ['"Face"', '"../Face"', '{ bind = "vars.who" }']:
		var tree := KarakuriTree.new()
		tree.puppet = "../%s" % legs.name
		var task := '{ task = "play", clip = "blink", puppet = %s }' % puppet
		var text := 'vars.who = "Face"\nstate = [{ path = "A", tasks = [%s] }]' % task
		tree.asset = KarakuriTreeAsset.from_text(text)
		legs.add_sibling(tree)
		await frames(2)
		equal([legs.get_clip(), face.get_clip()], [&"", &"blink"])
		tree.free()
		equal(face.get_clip(), &"")


func add_tree(root: AnimationRootNode) -> AnimationTree:
	var tree := AnimationTree.new()
	tree.name = "Tree"
	tree.tree_root = root
	tree.anim_player = ^"../Player"
	tree.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	player.add_sibling(tree)
	return tree


func add_tree_puppet(animset := "") -> KarakuriPuppet:
	var puppet := KarakuriPuppet.new()
	puppet.update_mode = KarakuriPuppet.UPDATE_MANUAL
	puppet.animator = ^"../Tree"
	puppet.tree_node = "Act"
	puppet.animset = KarakuriAnimset.from_text(animset)
	player.add_sibling(puppet)
	return puppet


## Returns for how many tenths of a second the user's tree shows the puppet's branch.
func tenths_shown(tree: AnimationTree, puppet: KarakuriPuppet) -> int:
	var shown := 0
	for frame in 120:
		puppet.advance(1.0 / 60)
		tree.advance(1.0 / 60)
		shown += int(body.position.x >= 10.0)
	return roundi(shown / 6.0)


func test_a_one_shot_node_lasts_as_long_as_the_puppets_clip() -> void:
	add_model()
	var graph := AnimationNodeBlendTree.new()
	var legs := AnimationNodeAnimation.new()
	legs.animation = &"idle"
	graph.add_node("Legs", legs)
	graph.add_node("Act", legs.duplicate())
	graph.add_node("Shot", AnimationNodeOneShot.new())
	graph.connect_node("Shot", 0, "Legs")
	graph.connect_node("Shot", 1, "Act")
	graph.connect_node("output", 0, "Shot")
	var tree := add_tree(graph)
	var puppet := add_tree_puppet()
	for play: Array in [["walk", 1.0, 10], ["slash", 1.0, 5], ["walk", -2.0, 5], ["slash", 1.0, 5]]:
		puppet.once(play[0], 0.0, 0.0, play[1])
		tree["parameters/Shot/request"] = AnimationNodeOneShot.ONE_SHOT_REQUEST_FIRE
		equal(tenths_shown(tree, puppet), play[2])
		puppet.loop("wave")


func test_an_at_end_transition_waits_for_the_puppets_clip() -> void:
	add_model()
	var machine := AnimationNodeStateMachine.new()
	var legs := AnimationNodeAnimation.new()
	legs.animation = &"idle"
	machine.add_node("Legs", legs)
	machine.add_node("Act", legs.duplicate())
	for way: Array in [["Start", "Legs"], ["Legs", "Act"], ["Act", "Legs"]]:
		var transition := AnimationNodeStateMachineTransition.new()
		if way[1] == "Legs":
			transition.advance_mode = AnimationNodeStateMachineTransition.ADVANCE_MODE_AUTO
		if way[0] == "Act":
			transition.switch_mode = AnimationNodeStateMachineTransition.SWITCH_MODE_AT_END
		machine.add_transition(way[0], way[1], transition)
	var tree := add_tree(machine)
	var puppet := add_tree_puppet()
	tree.advance(0.1)
	for play: Array in [["walk", 10], ["slash", 5]]:
		puppet.once(play[0])
		tree["parameters/playback"].travel("Act")
		equal(tenths_shown(tree, puppet), play[1])
		puppet.loop("wave")
