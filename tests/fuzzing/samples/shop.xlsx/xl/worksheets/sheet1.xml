<worksheet><dimension ref="A1:C4"/><sheetData>
<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c></row>
<row r="2"><c r="A2"><v>100</v></c><c r="B2" t="s"><v>2</v></c><c r="C2" t="s"><v>2</v></c></row>
<row r="3"><c r="A3"><v>200</v></c><c r="B3" t="s"><v>3</v></c><c><f>A3*2</f><v>400</v></c></row>
<row r="4"><c r="A4"><v>300</v></c><c r="B4" t="inlineStr"><is><t>&lt;p>It folds.&lt;/p></t></is></c></row>
</sheetData></worksheet>
