class_name Channel
extends KarakuriAbility

@export_storage var seconds := 0.0


func _tick(delta: float) -> void:
	seconds += delta


func _ended(was_cancelled: bool) -> void:
	if not was_cancelled:
		caster.set_attribute_base(&"mana", caster.get_attribute_base(&"mana") + seconds * 10.0)
