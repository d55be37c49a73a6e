extends Control
## The player's bars, abilities and effects. All of it is read from the caster, so it rewinds too.

const BARS := {
	&"health": Color(0.86, 0.28, 0.17),
	&"mana": Color(0.25, 0.5, 0.95),
	&"stamina": Color(0.35, 0.72, 0.4),
}
const PANEL := Color(0.06, 0.075, 0.11, 0.88)
const GOLD := Color(0.95, 0.74, 0.32)
const SLOT := Vector2(88, 52)
const ROW_HEIGHT := 20.0
const GAP := 4.0

var caster: KarakuriCaster


func _process(_delta: float) -> void:
	queue_redraw()


func _draw() -> void:
	var abilities := caster.get_granted()
	var width := abilities.size() * (SLOT.x + GAP) - GAP
	var at := Vector2(-width, -SLOT.y)
	for index in abilities.size():
		_draw_ability(abilities[index], Rect2(at + Vector2(index * (SLOT.x + GAP), 0), SLOT))
	var attributes := caster.get_attributes()
	at.y -= BARS.size() * (ROW_HEIGHT + GAP)
	for index in BARS.size():
		var title: StringName = BARS.keys()[index]
		var it: Dictionary = attributes[title]
		var area := Rect2(at.x, at.y + index * (ROW_HEIGHT + GAP), width, ROW_HEIGHT)
		var text := "%s %d / %d" % [title.capitalize(), it.value, it.max]
		_draw_bar(area, it.value / it.max, BARS[title], text)
	for effect in caster.get_effects():
		at.y -= ROW_HEIGHT + GAP
		var left: float = 1.0 if is_inf(effect.duration) else effect.time_left / effect.duration
		var area := Rect2(-2 * SLOT.x, at.y, 2 * SLOT.x, ROW_HEIGHT)
		_draw_bar(area, left, GOLD.darkened(0.5), effect.name.capitalize())


func _draw_ability(ability: StringName, area: Rect2) -> void:
	var it := caster.get_ability_status(ability)
	var state := "active" if it.is_active else "ready"
	if it.charges == 0:
		state = "%.1f s" % it.cooldown_left
	elif it.max_charges > 1:
		state = "%d of %d" % [it.charges, it.max_charges]
	elif caster.get_refusal(ability) == KarakuriCaster.REFUSAL_COST:
		state = "too costly"
	var left: float = it.cooldown_left / it.cooldown if it.cooldown_left > 0.0 else 0.0
	_draw_bar(area, left, Color(0.3, 0.34, 0.45), "")
	_draw_text(area, 22.0, ability.capitalize(), GOLD)
	_draw_text(area, 43.0, state, Color.WHITE)


func _draw_bar(area: Rect2, share: float, color: Color, text: String) -> void:
	draw_rect(area, PANEL)
	draw_rect(Rect2(area.position, area.size * Vector2(share, 1.0)), color)
	_draw_text(area, 15.0, text, Color.WHITE)


func _draw_text(area: Rect2, baseline: float, text: String, color: Color) -> void:
	var at := area.position + Vector2(0.0, baseline)
	var font := get_theme_default_font()
	draw_string(font, at, text, HORIZONTAL_ALIGNMENT_CENTER, area.size.x, 15, color)
