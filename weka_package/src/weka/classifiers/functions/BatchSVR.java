// SPDX-License-Identifier: GPL-3.0-or-later
package weka.classifiers.functions;

import idsvmr.bridge.KernelMachine;
import weka.core.OptionMetadata;
import weka.core.TechnicalInformation;
import weka.core.TechnicalInformation.Field;

/** LIBSVM's epsilon-SVR and nu-SVR, through scikit-learn. */
public class BatchSVR extends KernelMachine {
  private static final long serialVersionUID = 1L;

  private double epsilon = 0.01;
  private double nu;

  public BatchSVR() {
    super("BatchSVR", REGRESSION_C, "measureNumSupportVectors");
  }

  @Override
  protected String about() {
    return "LIBSVM's epsilon-SVR, or its nu-SVR when nu is above 0, on data prepared as for IDSVMR. It "
        + "always trains from scratch. Tuning chooses C, gamma and, for epsilon-SVR, epsilon.";
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    TechnicalInformation result = new TechnicalInformation(TechnicalInformation.Type.ARTICLE);
    result.setValue(Field.AUTHOR, "Chih-Chung Chang and Chih-Jen Lin");
    result.setValue(Field.TITLE, "LIBSVM: A Library for Support Vector Machines");
    result.setValue(Field.JOURNAL, "ACM Transactions on Intelligent Systems and Technology");
    result.setValue(Field.YEAR, "2011");
    result.setValue(Field.VOLUME, "2");
    result.setValue(Field.NUMBER, "3");
    return result;
  }

  @OptionMetadata(displayName = "epsilon", commandLineParamName = "epsilon",
      commandLineParamSynopsis = "-epsilon <num>", displayOrder = 2, description = EPSILON_HELP)
  public double getEpsilon() {
    return epsilon;
  }

  public void setEpsilon(double epsilon) {
    this.epsilon = epsilon;
  }

  @OptionMetadata(displayName = "nu", commandLineParamName = "nu",
      commandLineParamSynopsis = "-nu <num>", displayOrder = 0,
      description = "Above 0, train nu-SVR, which finds its own epsilon so that about this share of the "
          + "rows are support vectors; at most 1 (default 0).")
  public double getNu() {
    return nu;
  }

  public void setNu(double nu) {
    this.nu = nu;
  }

  public static void main(String[] options) {
    runClassifier(new BatchSVR(), options);
  }
}
