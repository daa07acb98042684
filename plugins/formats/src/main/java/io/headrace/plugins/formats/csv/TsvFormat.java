package io.headrace.plugins.formats.csv;

import java.util.List;

/** {@code format: tsv}. */
public final class TsvFormat extends CsvFormat {
    public TsvFormat() {
        super("tsv", '\t');
    }

    @Override
    public List<String> extensions() {
        return List.of("tsv", "tab");
    }

    @Override
    public List<String> mediaTypes() {
        return List.of("text/tab-separated-values");
    }
}
