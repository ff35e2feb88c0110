<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE resources [<!ENTITY shop "Lamp shop">]>
<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2" xmlns:tools="t" tools:locale="en">
  <!-- A button. [CHAR LIMIT=20] -->
  <string name="add">Add <b>one</b> to &shop;\'s cart\u0021</string>
  <string name="quoted">"  Kept &#65; as is "</string>
  <string name="rich"><![CDATA[Read <i>this</i> first]]></string>
  <string name="link">@string/add</string>
  <string-array name="days"><item>Today</item><item>Tomorrow</item></string-array>
  <plurals name="jars">
    <item quantity="one"><xliff:g id="n">%d</xliff:g> jar</item>
    <item quantity="other"><xliff:g id="n">%d</xliff:g> jars</item>
  </plurals>
</resources>
