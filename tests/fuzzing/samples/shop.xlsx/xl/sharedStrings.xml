<sst uniqueCount="4"><si><t>SKU</t></si><si><t>Description</t></si><si><t>A desk_x000D_ lamp</t></si>
<si><r><t>A </t></r><r><rPr><b/></rPr><t>tall</t></r><r><t> lamp</t></r></si></sst>
