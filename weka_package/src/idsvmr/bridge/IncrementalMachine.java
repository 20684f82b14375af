// SPDX-License-Identifier: GPL-3.0-or-later
package idsvmr.bridge;

import java.io.File;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.stream.LongStream;
import weka.classifiers.UpdateableBatchProcessor;
import weka.classifiers.UpdateableClassifier;
import weka.core.Instance;
import weka.core.OptionMetadata;

/** A support vector machine that, after any change, is what training afresh on its rows would give. */
public abstract class IncrementalMachine extends KernelMachine
    implements UpdateableClassifier, UpdateableBatchProcessor {
  private static final long serialVersionUID = 1L;

  private int window;

  protected IncrementalMachine(String learner, double c) {
    super(learner, c, "measureSizeOfS", "measureSizeOfE", "measureSizeOfO", "measureMigrations", "measureC",
        "measureGamma");
  }

  @OptionMetadata(displayName = "window", commandLineParamName = "window",
      commandLineParamSynopsis = "-window <int>", displayOrder = 9,
      description = "Hold only this many of the newest rows, and forget older ones; 0 holds all (default "
          + "0).")
  public int getWindow() {
    return window;
  }

  public void setWindow(int window) {
    this.window = window;
  }

  @Override
  public void updateClassifier(Instance instance) throws Exception {
    model().add(instance);
  }

  @Override
  public void batchFinished() throws Exception {
    model().learnWaiting();
  }

  /** The ids of the rows held. They count from 0 in order of learning; a row without a class gets none. */
  public long[] ids() throws Exception {
    DoubleBuffer ids = model().ask("ids").doubles();
    return LongStream.generate(() -> (long) ids.get()).limit(ids.remaining()).toArray();
  }

  /** Unlearns rows. An id that is not held is an error, and then nothing changes. */
  public void forget(long... ids) throws Exception {
    model().change("forget", Arrays.stream(ids).boxed().toArray());
  }

  /** Moves the trained model to another C, without training it again. */
  public void retune(double c) throws Exception {
    model().change("retune", c);
    setC(c);
  }

  /** Writes the model as idsvmr's command line, window and library read it. */
  public void export(File file) throws Exception {
    model().ask("export", file.getAbsolutePath());
  }
}
