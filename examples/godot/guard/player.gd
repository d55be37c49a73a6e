extends Polygon2D

@onready var _home := position


func _physics_process(delta: float) -> void:
	position += Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down") * 260.0 * delta


func respawn() -> void:
	position = _home
