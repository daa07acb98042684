package io.headrace.importer;

import io.headrace.importer.draft.Remarks;
import io.headrace.importer.draft.Step;
import java.util.ArrayList;
import java.util.List;

/** One flow of the config that is being written. */
record FlowDraft(String id, String comment, List<String> from, List<Step> steps, Remarks remarks) {
    FlowDraft(String id, String comment) {
        this(id, comment, new ArrayList<>(), new ArrayList<>(), new Remarks());
    }
}
