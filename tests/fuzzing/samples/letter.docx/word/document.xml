<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:wp="p"><w:body>
<w:p><w:pPr><w:jc w:val="left"/></w:pPr><w:bookmarkStart w:id="0"/><w:r><w:t xml:space="preserve">A </w:t></w:r>
<w:r><w:rPr><w:b/></w:rPr><w:t>tall</w:t><w:br/></w:r><w:hyperlink w:anchor="a"><w:r><w:t>lamp</w:t></w:r></w:hyperlink>
<w:r><w:tab/><w:t>Page</w:t><w:fldChar w:fldCharType="begin"/><w:instrText>HYPERLINK "a"</w:instrText>
<w:fldChar w:fldCharType="separate"/><w:t>two</w:t><w:fldChar w:fldCharType="end"/></w:r></w:p>
<w:p><w:r><w:t>See this</w:t><w:drawing><wp:docPr id="1" descr="A lamp"/><w:txbxContent>
<w:p><w:r><w:t>In a box</w:t></w:r></w:p></w:txbxContent></w:drawing></w:r></w:p>
</w:body></w:document>
