package io.headrace.plugins.aws;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.rig.Dropped;
import io.headrace.rig.FileSourceSuite;
import java.util.Map;
import org.junit.jupiter.api.Test;

class S3SourceTest extends FileSourceSuite {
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
