package io.headrace.conformance;

import io.headrace.conformance.systems.Dropped;
import io.headrace.conformance.systems.FtpFolder;

class FtpIT extends FileSourceSuite {
    @Override
    protected Dropped newOrigin() throws Exception {
        return new Dropped(new FtpFolder(FtpFolder.Kind.OLD));
    }
}
