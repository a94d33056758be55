<annotation><object><name>cat</name><score>0.9</score><robndbox><cx>20</cx><cy>10</cy><w>12</w><h>4</h><angle>0.6</angle></robndbox></object>
<object><name>cat</name><score>0.8</score><bndbox><xmin>1</xmin><ymin>2</ymin><xmax>30</xmax><ymax>9</ymax></bndbox>
<attributes><attribute><name>rotation</name><value>45.0</value></attribute></attributes></object></annotation>
