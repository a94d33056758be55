<a><b reject="1"/>
<b>1<!-- c -->2<![CDATA[<]]>&#51;</b><?p q?></a>