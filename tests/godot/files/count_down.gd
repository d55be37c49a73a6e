class_name CountDown
extends KarakuriTask

@export var ticks := 3
@export_storage var done := 0


func _tick(_delta: float) -> Status:
	done += 1
	return Status.SUCCEEDED if done >= ticks else Status.RUNNING
