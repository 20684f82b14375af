// SPDX-License-Identifier: GPL-3.0-or-later
package idsvmr.bridge;

import weka.core.OptionMetadata;
import weka.core.WeightedInstancesHandler;

/** The options that the support vector machines share, named as on idsvmr's command line. */
public abstract class KernelMachine extends PythonClassifier implements WeightedInstancesHandler {
  private static final long serialVersionUID = 1L;

  /** In lower case, because these are the words that users type. */
  public enum Kernel { rbf, linear, poly }

  public enum Scale { robust, range, standard }

  /** What idsvmr's command line takes for C when it is not given. */
  protected static final double REGRESSION_C = 1.5;
  protected static final double CLASSIFICATION_C = 10;

  protected static final String EPSILON_HELP = "Half the width of the tube inside which errors cost nothing: a "
      + "share of the class's span, or in its units with noScale (default 0.01).";

  private double c;
  private Kernel kernel = Kernel.rbf;
  private String gamma = "typical";
  private int degree = 3;
  private double coef0;
  private Scale scale = Scale.robust;
  private boolean noScale;

  protected KernelMachine(String learner, double c, String... measures) {
    super(learner, measures);
    this.c = c;
  }

  @OptionMetadata(displayName = "C", commandLineParamName = "C",
      commandLineParamSynopsis = "-C <num>", displayOrder = 1,
      description = "The cost of an error. Larger values fit the training data more closely (default "
          + "1.5, or 10 for a nominal class).")
  public double getC() {
    return c;
  }

  public void setC(double c) {
    this.c = c;
  }

  @OptionMetadata(displayName = "kernel", commandLineParamName = "kernel",
      commandLineParamSynopsis = "-kernel <rbf|linear|poly>", displayOrder = 3,
      description = "rbf is exp(-gamma |x - y|^2), linear is x.y, and poly is (gamma x.y + coef0)^degree "
          + "(default rbf).")
  public Kernel getKernel() {
    return kernel;
  }

  public void setKernel(Kernel kernel) {
    this.kernel = kernel;
  }

  @OptionMetadata(displayName = "gamma", commandLineParamName = "gamma",
      commandLineParamSynopsis = "-gamma <num|typical|root|stepped|auto|scale>", displayOrder = 4,
      description = "The kernel's coefficient, the papers' sigma: a number, typical for one that suits the "
          + "inputs' spread, root for 2 / sqrt(inputs), auto for 1 / inputs, scale for 1 / (inputs * variance), "
          + "or stepped for scale, rounded so that it seldom changes (default typical).")
  public String getGamma() {
    return gamma;
  }

  public void setGamma(String gamma) {
    this.gamma = gamma;
  }

  @OptionMetadata(displayName = "degree", commandLineParamName = "degree",
      commandLineParamSynopsis = "-degree <int>", displayOrder = 5,
      description = "The degree of the poly kernel (default 3).")
  public int getDegree() {
    return degree;
  }

  public void setDegree(int degree) {
    this.degree = degree;
  }

  @OptionMetadata(displayName = "coef0", commandLineParamName = "coef0",
      commandLineParamSynopsis = "-coef0 <num>", displayOrder = 6,
      description = "The constant in the poly kernel, 0 or more (default 0).")
  public double getCoef0() {
    return coef0;
  }

  public void setCoef0(double coef0) {
    this.coef0 = coef0;
  }

  @OptionMetadata(displayName = "scale", commandLineParamName = "scale",
      commandLineParamSynopsis = "-scale <robust|range|standard>", displayOrder = 7,
      description = "How numeric attributes are scaled: robust by the median and a typical deviation, drawing "
          + "in long tails; range to [0, 1]; or standard by the mean and standard deviation (default robust).")
  public Scale getScale() {
    // A learner that was saved before this option existed has no value for it, and scaled by range.
    return scale == null ? Scale.range : scale;
  }

  public void setScale(Scale scale) {
    this.scale = scale;
  }

  @OptionMetadata(displayName = "noScale", commandLineParamName = "no-scale",
      commandLineParamSynopsis = "-no-scale", commandLineParamIsFlag = true, displayOrder = 8,
      description = "Leave the inputs and a numeric class as they are, whatever scale says.")
  public boolean getNoScale() {
    return noScale;
  }

  public void setNoScale(boolean noScale) {
    this.noScale = noScale;
  }
}
