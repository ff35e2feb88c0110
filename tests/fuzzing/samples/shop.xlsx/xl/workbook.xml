<workbook xmlns:r="r"><sheets><sheet name="Lamps" sheetId="1" r:id="rId1"/></sheets></workbook>
