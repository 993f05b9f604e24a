<?xml version="1.0"?>
<!-- In Compaan's dialect: every third table is used for a whole row of blocks. -->
<model name="table">
  <parameter name="N" lb="1" ub="9" value="2"/>
  <entity name="load" type="source">
    <assignstatement name="Load">
      <var name="out_0" type=""/>
      <domain index="k" control="" parameter="N">
        <constraint matrix="[1, 1, 0, -1;
                             1, -1, 3, 0]"/>
      </domain>
    </assignstatement>
    <opdstatement arg="out_0" port="loaded">
      <domain index="k" control="third" parameter="N">
        <constraint matrix="[1, 0, 0, 0, 1]"/>
      </domain>
      <index key="third" exp="div(k,3)"/>
      <filter exp="k - third*3" type="EQU"/>
    </opdstatement>
  </entity>
  <entity name="apply" type="sink">
    <ipdstatement arg="in_0" port="applied">
      <domain index="k, j" control="" parameter="N">
        <constraint matrix="[0, 0, 1, 0, -1]"/>
        <context matrix="[1, 1, -2]"/>
        <mapping matrix="[3, 0, 0, 0]"/>
      </domain>
      <linearization type="BroadcastInOrder"/>
    </ipdstatement>
    <assignstatement name="Apply">
      <var name="in_0" type=""/>
      <domain index="k, j" control="" parameter="N">
        <constraint matrix="[1, 1, 0, 0, -1; 1, -1, 0, 1, 0; 1, 0, 1, 0, -1; 1, 0, -1, 0, 4]"/>
      </domain>
    </assignstatement>
  </entity>
  <link name="tables" to="loaded" from="applied">
    <property name="doc" value="t_1(3*k)" type="Table"/>
  </link>
</model>
