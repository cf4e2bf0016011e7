"""Common given names from many languages, less those that often open a place or a product."""

GIVEN_NAMES = frozenset(
    """
    aaron abdul abdullah abigail adam adrian agnes ahmad ahmed aisha akira alan albert alberto
    alejandro alessandro alex alexander alexandra alexei ali alice alicia alison amanda amelia amina
    amir amit amy ana anders andre andrea andreas andrew andy angela anil anita ann anna anne
    anthony antonio arjun arthur ashley ayse barbara beatriz ben benjamin bernard beth betty bill
    bob brandon brenda brian bruce bruno camila carl carla carlos carmen carol caroline catherine
    charles chiara chloe chris christian christina christine christopher claire clara claudia colin
    craig cristina cynthia dan daniel daniela dave david deborah deepak denise dennis derek diana
    diane diego dmitri donald donna dorothy douglas dylan edward eduardo elena elizabeth ella ellen
    emily emma eric erik erin ethan eva evelyn fatima felix fernando fiona francesca francesco
    francisco francois frank fred gabriel gabriela gary george giovanni giulia giuseppe gloria
    graham greg gregory hannah hans harold harry hassan heather heidi helen helena henry hiroshi
    hugo hussein ian ibrahim igor ines ingrid irene irina isaac isabel isabella ivan jack jacob
    jacqueline james jan jane janet jason javier jean jeff jeffrey jennifer jenny jeremy jerry
    jessica jill jim joan joanna joao joe johan johann john jonas jonathan jorge jose joseph joshua
    joyce juan judith judy julia julian julie justin karen karim karin karl kate katherine kathleen
    keith kelly kenji kenneth kevin kimberly klaus kofi kwame kyle larry lars laura lauren leila
    lena leo leon liam linda lisa louis louise luca lucas lucia lucy luis luke manuel marc marco
    marcus margaret maria marie marilyn mario mark marta martha martin mary mateo matt matteo
    matthew maya megan mehmet mei melissa mia michael michel michelle miguel mike mohamed mohammad
    mohammed monica muhammad mustafa nadia nancy natalia natalie nathan neil nicholas nick nicolas
    nicole nikolai nina noah nora oleg olga oliver olivia omar oscar pablo pamela paolo patricia
    patrick paul paula pavel pedro peter philip philippe pierre piotr priya rachel rafael rahul raj
    rajesh ralph ravi raymond rebecca ricardo richard rita robert roberto roger ronald rosa roy ruth
    ryan sally sam samantha samir samuel sandra sanjay sara sarah scott sean sebastian sergei sergio
    sharon shirley silvia simon sofia sophia sophie stefan stephanie stephen steve steven sunil
    susan sven tanya tatiana teresa terry thomas tim timothy tina tom tomas tony tyler ursula
    valentina vanessa vera veronica victor vijay vincent vladimir walter wayne wei wendy william
    wolfgang yuki yusuf zainab zoe
    """.split()  # noqa: SIM905
)
