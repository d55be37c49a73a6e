extends AnimationPlayer
## The other way to show a pose, which can show only one clip.

var _time := 0.0


func _ready() -> void:
	callback_mode_process = ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	play("walk")


func _physics_process(delta: float) -> void:
	_time = fmod(_time + delta, 1.0)
	seek(_time, true, true)
