<?xml version="1.0"?>
<!-- Only the draft's own attributes: no button, one player's deal, and a call without an amount. -->
<pokerhand id="42" timestamp="2007-07-31 11:21:43">
  <context>
    <location online="true">
      <room name="Card Room"/>
      <table id="77" name="Elm St." seats="6"/>
    </location>
    <game type="texasholdem" format="tournament" bettingtype="nolimit" currency="USD">
      <tournament buyin="10" vig="1" id="9001"/>
    </game>
    <players>
      <player id="ann" stack="500" seat="1" active="true"/>
      <player id="bob" stack="300" seat="2" active="false"/>
      <player id="cat" stack="400" seat="4" active="true"/>
      <player id="dan" stack="600" seat="5" active="true"/>
    </players>
  </context>
  <rounds>
    <antes>
      <ante playerId="ann" amount="2"/>
      <ante playerId="cat" amount="2"/>
      <ante playerId="dan" amount="2"/>
    </antes>
    <round id="preflop">
      <deals>
        <deal playerId="ann" open="false">
          <cards><card value="t" suit="c"/><card value="t" suit="d"/></cards>
        </deal>
      </deals>
      <actions>
        <action type="bet" playerId="cat" forced="true" name="smallblind" amount="10"/>
        <action type="bet" playerId="dan" forced="true" name="bigblind" amount="20"/>
        <action type="bet" playerId="ann" forced="false" name="straddle" amount="40"/>
        <action type="bet" playerId="cat" amount="70"/>
        <action type="call" playerId="dan" amount="60"/>
        <action type="call" playerId="ann"/>
      </actions>
    </round>
    <round id="flop">
      <deals>
        <deal open="true">
          <cards><card value="7" suit="c"/><card value="2" suit="s"/><card value="q" suit="h"/></cards>
        </deal>
      </deals>
      <actions>
        <action type="bet" playerId="cat" amount="50"/>
        <action type="fold" playerId="dan"/>
        <action type="call" playerId="ann" amount="50"/>
      </actions>
    </round>
    <round id="turn">
      <deals><deal open="true"><cards><card value="9" suit="h"/></cards></deal></deals>
      <actions><action type="check" playerId="cat"/><action type="check" playerId="ann"/></actions>
    </round>
    <round id="river">
      <deals><deal open="true"><cards><card value="k" suit="c"/></cards></deal></deals>
      <actions><action type="check" playerId="cat"/><action type="check" playerId="ann"/></actions>
    </round>
  </rounds>
  <result>
    <hands>
      <hand playerId="cat"><cards><card value="a" suit="s"/><card value="j" suit="s"/></cards></hand>
      <hand playerId="ann" mucked="false">
        <cards><card value="t" suit="c"/><card value="t" suit="d"/></cards>
      </hand>
      <hand playerId="dan" mucked="true"/>
    </hands>
    <pots value="344.5" rake="1.5">
      <pot number="1" value="344.5">
        <winners>
          <winner playerId="ann" amount="344.5">
            <hand>
              <cards>
                <card value="t" suit="c"/><card value="t" suit="d"/><card value="k" suit="c"/>
                <card value="q" suit="h"/><card value="9" suit="h"/>
              </cards>
            </hand>
          </winner>
        </winners>
      </pot>
    </pots>
  </result>
</pokerhand>
