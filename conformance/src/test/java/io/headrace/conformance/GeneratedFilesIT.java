package io.headrace.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.importer.mappings.StageTable;
import io.headrace.rig.Project;
import io.headrace.server.config.JsonSchema;
import io.headrace.server.config.Reference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** With {@code -Dheadrace.regenerate} this writes the files instead of only comparing them. */
class GeneratedFilesIT {
    @Test
    void theSchemaFollowsTheConfigRecords() throws IOException {
        assertCurrent("config/headrace.schema.json", JsonSchema.text());
    }

    @Test
    void theReferenceFollowsTheConfigRecords() throws IOException {
        assertCurrent("docs/reference/settings.md", Reference.text());
    }

    @Test
    void theListOfImportedStagesFollowsTheImportersTable() throws IOException {
        String page = "docs/reference/streamsets.md";
        String head = "| In StreamSets | Becomes |\n|---|---|\n";
        String rows = StageTable.ROWS.stream()
                .map(row -> "| " + row.name() + " | " + row.result() + " |\n")
                .collect(Collectors.joining());
        String text = Files.readString(Project.ROOT.resolve(page));
        assertThat(text).contains(head);
        assertCurrent(
                page, text.replaceFirst(Pattern.quote(head) + "(\\|.*\n)*+", Matcher.quoteReplacement(head + rows)));
    }

    private static void assertCurrent(String name, String text) throws IOException {
        Path file = Project.ROOT.resolve(name);
        if (System.getProperty("headrace.regenerate") != null) {
            Files.writeString(file, text);
        }
        assertThat(file).as("Run bin/test -Dheadrace.regenerate").content(UTF_8).isEqualTo(text);
    }
}
