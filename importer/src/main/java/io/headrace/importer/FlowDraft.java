package io.headrace.importer;

import java.util.ArrayList;
import java.util.List;
import io.headrace.importer.draft.Step;
import io.headrace.importer.draft.Remarks;

/** One flow of the config that is being written. */
record FlowDraft(String id, String comment, List<String> from, List<Step> steps, Remarks remarks) {
    FlowDraft(String id, String comment) {
        this(id, comment, new ArrayList<>(), new ArrayList<>(), new Remarks());
    }
}
