<annotations><meta><job><labels><label><name>fox</name><svg>&lt;line data-node-from="1" data-node-to="2"&gt;&lt;circle data-label-name="b"&gt;&lt;circle data-label-name="a"&gt;</svg></label>
<label><name>a</name><parent>fox</parent></label><label><name>cat</name></label></labels></job></meta>
<image name="a.jpg" width="40" height="30">
<mask label="cat" group_id="1" rle="0, 2, 3, 4, 3" left="5" top="27" width="4" height="3" score="0.5"/>
<polygon label="cat" group_id="1" points="1,1;20,2;18,9;2,8" score="0.6"/>
<ellipse label="cat" cx="20" cy="15" rx="9" ry="4" rotation="30" score="0.7"/>
<box label="cat" group_id="2" xtl="1" ytl="2" xbr="30" ybr="20" rotation="12.5" score="0.8"/>
<skeleton label="fox" group_id="2" score="0.9"><points label="a" points="3,4" outside="0" occluded="1"/><points label="b" points="9,8" outside="1"/></skeleton>
</image></annotations>
