<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<a>
	<B x="1" y = '&lt;	"'>café &amp; ]]
x</B >
<long_name.1 z=""/><b><c>reject</c></b>
</a>
