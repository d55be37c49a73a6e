extends Node3D
## Watches the robot: prints its states and cues, marks its footsteps, and shows its pose.
## With no display it ends after one round of the platform.

signal reported(line: String)
signal went_round

const Robot := preload("robot.gd")
const CAMERA_OFFSET := Vector3(5.6, 2.5, -4.2)
const MAX_FOOTPRINTS := 32
const SCREENSHOT_FRAME := 761

@export var footprint: Mesh

var _frame := 0
var _turns := 0
var _footprints: Array[Node] = []

@onready var robot: Robot = $Robot
@onready var _camera: Camera3D = $Camera
@onready var _status: RichTextLabel = $Status


func _ready() -> void:
	get_tree().physics_frame.connect(_count_frame)
	robot.binder.state_entered.connect(_on_state_entered)
	robot.puppet.cue.connect(_on_cue)
	if get_tree().current_scene != self:
		return
	reported.connect(func(line: String) -> void: print(line))
	if DisplayServer.get_name() == "headless":
		went_round.connect(get_tree().quit)
	for argument in OS.get_cmdline_user_args():
		if argument.begins_with("--screenshot="):
			_save_screenshot(argument.trim_prefix("--screenshot="))


func _process(_delta: float) -> void:
	var focus := robot.position * 0.85 + Vector3.UP * 0.7
	_camera.look_at_from_position(focus + CAMERA_OFFSET, focus)

	var rows := [["state", robot.binder.get_state_name(maxi(robot.binder.get_state(), 0))]]
	rows.append(["speed", "%.2f m/s" % robot.speed])
	for entry in robot.puppet.get_pose():
		rows.append(
			["clip", "%s  %.2f s  %d%%" % [entry.clip, entry.time, roundi(entry.weight * 100)]]
		)
	rows.append(["footsteps", robot.puppet.get_cue_total(1)])
	var table := ""
	for row: Array in rows:
		table += "[cell][color=#8fa3bf]%s[/color][/cell][cell]%s[/cell]" % row
	_status.text = "[table=2]%s[/table]" % table


func _count_frame() -> void:
	_frame += 1


func _on_state_entered(state: Robot.State) -> void:
	reported.emit("%5d state %s" % [_frame, robot.binder.get_state_name(state).capitalize()])
	if robot.binder.get_previous_state() == Robot.State.TURN:
		_turns += 1
		if _turns % 4 == 0:
			went_round.emit()


func _on_cue(_flag: int, foot: StringName, _count: int) -> void:
	reported.emit("%5d     cue %s" % [_frame, foot])
	var mark := MeshInstance3D.new()
	mark.mesh = footprint
	mark.transform = robot.transform.translated_local(
		Vector3(0.12 if foot == &"left" else -0.12, 0.0, 0.28)
	)
	mark.scale.z = 1.5
	add_child(mark)
	_footprints.append(mark)
	if _footprints.size() > MAX_FOOTPRINTS:
		_footprints.pop_front().queue_free()


func _save_screenshot(path: String) -> void:
	# Drawing in software is slow, so only the last few frames are drawn.
	while _frame < SCREENSHOT_FRAME:
		RenderingServer.render_loop_enabled = _frame > SCREENSHOT_FRAME - 5
		await get_tree().process_frame
	await RenderingServer.frame_post_draw
	get_tree().quit(get_viewport().get_texture().get_image().save_png(path))
