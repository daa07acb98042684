package io.headrace.plugins.files;

import io.headrace.testkit.SourceSuite;
import io.headrace.testkit.TargetSuite;
import org.junit.jupiter.api.Nested;

class LocalFilesTest {
    @Nested
    class Directory extends SourceSuite<LocalFolder.Watched> {
        @Override
        protected LocalFolder.Watched newOrigin() throws Exception {
            return new LocalFolder.Watched(false);
        }
    }

    @Nested
    class Tail extends SourceSuite<LocalFolder.Watched> {
        @Override
        protected LocalFolder.Watched newOrigin() throws Exception {
            return new LocalFolder.Watched(true);
        }
    }

    @Nested
    class Target extends TargetSuite<LocalFolder.Written> {
        @Override
        protected LocalFolder.Written newDestination() throws Exception {
            return new LocalFolder.Written();
        }
    }
}
