export const QuarantinesPage = () => null;
