extends "oracle_suite.gd"
## The engine is the oracle: a puppet must leave a scene as the engine's own nodes do.

const POINTS := {
	"idle": Vector2(0, 0), "ahead": Vector2(0, 2), "right": Vector2(2, 0), "left": Vector2(-2, 0)
}
const ANIMSET := """
[blends]
strafe = [
  { clip = "idle", at = [0, 0] }, { clip = "ahead", at = [0, 2] },
  { clip = "right", at = [2, 0] }, { clip = "left", at = [-2, 0] },
]
[overlays]
upper = { bones = ["Spine", "Prop/Hand"] }
flinch = { bones = ["Head", "Prop"], additive = true }
"""
const FILTERS := {
	"upper": ["Rig:Spine", "Rig:Head", "Prop/Hand:number"],
	"flinch": ["Rig:Head", "Prop:number", "Prop:point", "Prop:curve", "Prop/Hand:number"],
}


func test_random_clips_played_once_looped_restarted_replaced_and_backward() -> void:
	for round_seed in 120:
		random.seed = round_seed
		var library := AnimationLibrary.new()
		for mode in 4:
			var clip := random_clip(random.randi_range(1, 4) / 8.0, mode % 3, 0.6)
			add_keyed_tracks(clip)
			library.add_animation("clip%d" % mode, clip)
		var scenes := [add_scene(library, false), add_scene(library, false)]
		_play_at_random(scenes, "seed %d" % round_seed)
		for scene: Node in scenes:
			scene.free()
	# The audio server lets go of the sounds in its own time.
	await frames(10)


func test_2d_blends_and_overlays_as_in_an_animation_tree() -> void:
	for round_seed in 24:
		random.seed = round_seed
		# Only a deterministic mixer has a value for a track that a clip lacks.
		var deterministic := round_seed % 2 == 0
		var library := AnimationLibrary.new()
		for title: String in POINTS.keys() + FILTERS.keys():
			var chance := 0.7 if deterministic or title == "flinch" else 1.0
			library.add_animation(title, random_clip(0.5, Animation.LOOP_LINEAR, chance))
		var scenes := [add_scene(library, true), add_scene(library, deterministic)]
		_blend_at_random(scenes, "seed %d" % round_seed)
		for scene: Node in scenes:
			scene.free()


## Each exception here is one of the deliberate differences that the manual lists.
func _play_at_random(scenes: Array, title: String) -> void:
	var oracle: AnimationPlayer = scenes[0].get_node("Player")
	var puppet := add_scene_puppet(scenes[1])
	var clip_name := "clip0"
	for play in 6:
		if random.randf() < 0.7:
			clip_name = "clip%d" % random.randi_range(0, 3)
		var rate: float = [1.0, 1.0, 2.0, 0.5, -1.0, -1.0][random.randi() % 6]
		var loop_mode := oracle.get_animation(clip_name).loop_mode
		oracle.stop(true)
		oracle.play(clip_name, 0.0, rate, rate < 0.0)
		scenes[1].get_node("Speaker").stream = null
		puppet.stop_once()
		puppet.clear_loop()
		if loop_mode == Animation.LOOP_NONE:
			puppet.once(clip_name, 0.0, 0.0, rate)
		else:
			puppet.loop(clip_name, 0.0, rate)
		var loops_backward := rate < 0.0 and loop_mode != Animation.LOOP_NONE
		var is_ping_pong := loop_mode == Animation.LOOP_PINGPONG
		# Whole steps land on the keys and on the ends, and the others never do.
		var steps := [1.3717, 2.9131] if loops_backward or is_ping_pong else [1.0, 3.0, 1.3717]
		var step: float = STEP * steps[random.randi() % steps.size()]
		for frame in random.randi_range(2, 70):
			oracle.advance(step if frame else 0.0)
			puppet.advance(step if frame else 0.0)
			if rate < 0.0 and frame == 0:
				scenes[0].get_node("Other").assigned_animation = &"open"
				scenes[1].get_node("Other").assigned_animation = &"open"
			var passes := absf(rate) * step / oracle.get_animation(clip_name).length
			var is_at_an_end := frame < 2 or floori(frame * passes) != floori((frame - 1) * passes)
			if is_at_an_end and (loops_backward or (is_ping_pong and frame > 0)):
				_copy_what_keys_have_done(scenes[1], scenes[0])
			if loops_backward and frame == 0:
				continue
			var when := (
				"%s, play %d of %s at rate %s, frame %d" % [title, play, clip_name, rate, frame]
			)
			var ignored := [] if oracle.is_playing() and rate > 0.0 else ["sounds"]
			if not compare(scenes[0], scenes[1], when, ignored):
				return


func _copy_what_keys_have_done(from: Node, to: Node) -> void:
	var prop: Prop = from.get_node("Prop")
	to.get_node("Prop").calls = prop.calls.duplicate()
	to.get_node("Prop").frame = prop.frame
	to.get_node("Prop").label = prop.label
	to.get_node("Other").assigned_animation = from.get_node("Other").assigned_animation


func _blend_at_random(scenes: Array, title: String) -> void:
	var oracle := AnimationTree.new()
	oracle.tree_root = _graph()
	oracle.anim_player = ^"../Player"
	oracle.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	scenes[0].add_child(oracle)
	var puppet := add_scene_puppet(scenes[1], ANIMSET)
	puppet.loop("strafe")
	for overlay: String in FILTERS:
		puppet.loop(overlay, 0.0, 1.0, 0.0, false, overlay)
	for frame in 80:
		var value := Vector2(random.randf_range(-2.5, 2.5), random.randf_range(-0.5, 2.5))
		oracle["parameters/strafe/blend_position"] = value
		puppet.set_blend_2d("strafe", value)
		for overlay: String in FILTERS:
			var weight: float = [0.0, 1.0, random.randf()][random.randi() % 3]
			oracle["parameters/%s/%s_amount" % [overlay, "blend" if overlay == "upper" else "add"]] = weight
			puppet.set_overlay_weight(overlay, weight)
		oracle.advance(STEP * 1.3717 if frame else 0.0)
		puppet.advance(STEP * 1.3717 if frame else 0.0)
		if not compare(scenes[0], scenes[1], "%s, frame %d" % [title, frame]):
			return


func _graph() -> AnimationNodeBlendTree:
	var graph := AnimationNodeBlendTree.new()
	var strafe := AnimationNodeBlendSpace2D.new()
	strafe.sync = true
	for title: String in POINTS:
		strafe.add_blend_point(_clip_node(title), POINTS[title])
	graph.add_node("strafe", strafe)
	var below := "strafe"
	for overlay: String in FILTERS:
		var join: AnimationNodeSync = (
			AnimationNodeBlend2.new() if overlay == "upper" else AnimationNodeAdd2.new()
		)
		join.sync = true
		join.filter_enabled = true
		for path: String in FILTERS[overlay]:
			join.set_filter_path(path, true)
		graph.add_node(overlay, join)
		graph.add_node(overlay + "_clip", _clip_node(overlay))
		graph.connect_node(overlay, 0, below)
		graph.connect_node(overlay, 1, overlay + "_clip")
		below = overlay
	graph.connect_node("output", 0, below)
	return graph


func _clip_node(title: String) -> AnimationNodeAnimation:
	var node := AnimationNodeAnimation.new()
	node.animation = title
	return node
