en:
  # A button
  add: &add Add to cart
  again: *add
  quoted: "Two\nlines \u00e9"
  single: 'It''s %{name}'
  block: | # kept
    First line
    Second line
  folded: >-
    One long
    line
  order: [:day, Today, {a: Lamp shop}]
  jars:
    one: One jar
    other: "%{count} jars"
