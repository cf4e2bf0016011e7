"""The incidents, each with where it happened."""

from dataclasses import replace

from featureaudit.analyses.segments import segmentations_of
from featureaudit.analyses.timeline.attribution import explained
from featureaudit.analyses.timeline.change import Change
from featureaudit.analyses.timeline.incidents import Incident, beside, incidents_of
from featureaudit.analyses.timeline.segment_changes import segment_changes
from featureaudit.analyses.timeline.timeline import timeline_of
from featureaudit.scanning.cache import analysis
from featureaudit.scanning.scan import Scan


@analysis
def located_incidents(scan: Scan) -> list[Incident]:
    """The whole table's, and then those within segments."""
    whole = [replace(each, changes=located(scan, each.changes)) for each in incidents_of(scan)]
    return whole + beside(timeline_of(scan), whole, segment_changes(scan))


def located(scan: Scan, changes: list[Change]) -> list[Change]:
    """Changes in the whole table, with the segment or the mix that explains each."""
    known = segmentations_of(scan), segment_changes(scan)
    return [explained(timeline_of(scan), change, *known) for change in changes]
