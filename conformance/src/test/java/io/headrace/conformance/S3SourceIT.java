package io.headrace.conformance;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.conformance.systems.Dropped;
import io.headrace.conformance.systems.S3Bucket;
import java.util.Map;
import org.junit.jupiter.api.Test;

class S3SourceIT extends FileSourceSuite {
    @Override
    protected Dropped newOrigin() throws Exception {
        return new Dropped(new S3Bucket());
    }

    @Test
    void aFolderThatWouldNotMeanWhatItSeemsToIsRefused() {
        Map.of("path: 's3://b/in'", "path is a URL", "path: in, archiveTo: ../done", "archiveTo has a . or ..")
                .forEach((keys, words) -> assertThatThrownBy(
                                () -> origin.start(server, origin.keys().replace("path: in", keys)))
                        .hasMessageContaining(words));
        assertThatThrownBy(() -> server.start("flows: {f: {from: in, targets: [{" + origin.shelf.keys(origin.address())
                        + ", root: 's3://b/lake'}]}}"))
                .hasMessageContaining("root is a URL");
    }

    @Test
    void aListingGoesPastItsFirstPage() throws Exception {
        for (int i = 0; i < 1000; i++) {
            put("in/" + i + ".other", "");
        }
        put("in/z.json", "1");
        start(", pattern: '*.json'").awaitValues("s", "1");
    }
}
