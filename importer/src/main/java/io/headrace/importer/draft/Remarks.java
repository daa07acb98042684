package io.headrace.importer.draft;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What the user must be told about one stage or pipeline. */
public final class Remarks {
    private final Set<String> undecided = new LinkedHashSet<>();
    private final Set<String> notes = new LinkedHashSet<>();

    /** Reports something that was not carried over, with the nearest way. The config fails its check there. */
    public void undecided(String causeAndWay) {
        undecided.add(causeAndWay);
    }

    public List<String> undecided() {
        return List.copyOf(undecided);
    }

    /** Reports a place where Headrace behaves differently on purpose. */
    public void note(String difference) {
        notes.add(difference);
    }

    public List<String> notes() {
        return List.copyOf(notes);
    }
}
